"""The exact engine's speed, as a share of the bare loop's."""

from harness import BARE, Setting, bare_loop, judge, measure, simulation


def run(setting: Setting) -> list[bool]:
    bare, yardstick = measure({BARE: bare_loop(), "yardstick": simulation(setting.scratch, "yardstick", [])}, rounds=5)
    days = 3 if setting.quick else 30
    everything = simulation(setting.scratch, "everything", [f"duration={days}d"])
    (month,) = measure({f"{days} days with everything": everything}, rounds=1)
    print()
    return [
        judge("yardstick's speed over the bare loop's", yardstick.rate / bare.rate, 0.6, at_least=True),
        judge("the same, with everything", month.rate / bare.rate, 0.5, at_least=True),
        judge("peak megabytes with everything", month.megabytes, 100),
    ]
