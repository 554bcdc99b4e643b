"""A softmax in JAX, operation by operation and compiled."""

import jax
import jax.numpy as jnp


def inputs(N: int = 2048) -> jax.Array:
    return jax.random.normal(jax.random.key(0), (N, N))


def reference(x: jax.Array) -> jax.Array:
    weights = jnp.exp(x - x.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


fused = jax.jit(reference)
