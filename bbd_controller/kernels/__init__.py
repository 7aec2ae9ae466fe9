"""SIMD types, populations, fused rollouts and the compiled-kernel cache."""
