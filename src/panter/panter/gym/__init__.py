"""Importing this package registers PanterRoute-v0 with Gymnasium. See doc/python.md."""

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        "panter.gym needs Gymnasium: pip install '.[gym]' in the checkout."
    ) from error

gymnasium.register(
    "PanterRoute-v0",
    entry_point="panter.gym.environments:RouteEnv",
    vector_entry_point="panter.gym.environments:RouteVectorEnv",
)
