"""From words to ranked hypotheses, and from acts back to words."""
