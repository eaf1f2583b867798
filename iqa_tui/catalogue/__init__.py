"""Tables as searchable domains: settings, hit counts and value matching."""
