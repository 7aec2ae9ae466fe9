"""What the experiments share in which a NAO learns from takes of a tutor moving its arm."""
