"""Two levels of experts come to know corridors, corners and rooms (Tani and Nolfi)."""
