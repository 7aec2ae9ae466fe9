"""The adjustment-deployment dilemma, and its toad: chapter 4 of Aguilera (2011)."""
