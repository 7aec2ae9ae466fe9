"""Two levels of experts learn to recognise corridors, corners and rooms (Tani and Nolfi)."""
