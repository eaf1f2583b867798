"""The experiments of Robichaud et al., "Hypotheses Ranking for Robust Domain Classification"."""
