"""Environments and evaluations on a Ray cluster. It needs the `ray` extra. See docs/training.md."""

from gbcore.support.extras import extra

extra("ray", "ray")

from .vector_env import ClusterVectorEnv  # noqa: E402

__all__ = ["ClusterVectorEnv"]
