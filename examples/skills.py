"""Plays a task with skills, and prints what a language model would be told."""

import gymnasium

import gbcore.envs  # noqa: F401 (registers the environments)

env = gymnasium.make("gbcore/demo-v0", task="choose_ripple", actions="skills", obs_type="text")
observation, info = env.reset(seed=0)
print(observation)
for action in (
    "go_to(meadow)",
    "pass_dialogue",
    "go_to(observatory)",
    "talk(ripple)",
    "choose(yes)",
):
    observation, reward, terminated, truncated, info = env.step(action)
    report = info["skill"]
    print(
        f"\n{report['call']}: {report['status']}, {report['detail']}", *report["said"], sep="\n  "
    )
print(f"\nThe episode ended in {info['reason']}, with a return of {info['summary']['return']}.")
