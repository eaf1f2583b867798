"""The experiments of the policy paper (Rieser and Lemon, 2009), run again."""
