"""Learning a user, an objective, a policy and understanding from logged sessions."""
