"""A NAO learns to cooperate with a partner whose moves it cannot foresee (Murata and others)."""
