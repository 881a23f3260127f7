"""The speed and memory of one run on one thread."""

from harness import BARE, Setting, bare_loop, judge, measure, simulation

CATALOG_MODEL = [
    "workloads.chat.model=llama-3.1-8b",
    "strategies.fixed.instance={accelerator: h100-sxm, gpus: 1, price: 2/h}",
    "strategies.fixed.engine.step_time=null",
]
LONG_OUTPUTS = ["duration=625000s", "workloads.chat.arrivals.rate=8/s", "workloads.chat.output_tokens.mean=2000"]
KNATIVE = "strategies.fleet.scaling={policy: knative, target: 30, max: 64}"
IDLE_YEAR = ["duration=365d", "workloads.chat.arrivals={process: even, rate: 1/s, requests: 1}", KNATIVE]


def run(setting: Setting) -> list[bool]:
    scratch = setting.scratch
    span, shortened = ("3 days", ["duration=3d"]) if setting.quick else ("a month", [])
    short = {
        BARE: bare_loop(),
        "yardstick": simulation(scratch, "yardstick", []),
        "outputs 10 times longer": simulation(scratch, "yardstick", LONG_OUTPUTS),
        "catalog step times": simulation(scratch, "yardstick", CATALOG_MODEL),
        "an idle year, knative": simulation(scratch, "month", IDLE_YEAR),
    }
    bare, leap, long, catalog, idle = measure(short, rounds=5)
    lengthy = {
        "10 times the requests": simulation(scratch, "yardstick", ["duration=625000s"]),
        f"{span} at 100/s, fixed": simulation(scratch, "month", shortened),
        f"{span} at 100/s, knative": simulation(scratch, "month", [*shortened, KNATIVE]),
        "yardstick, stepwise": simulation(scratch, "yardstick", [], "--stepwise"),
        "outputs 10 times longer, stepwise": simulation(scratch, "yardstick", LONG_OUTPUTS, "--stepwise"),
    }
    larger, fixed, knative, *_ = measure(lengthy, rounds=1)

    print()
    return [
        judge("cost of longer outputs, over the yardstick's", leap.rate / long.rate, 1.3),
        judge("cost under knative, over a fixed fleet's", fixed.rate / knative.rate, 1.3),
        judge("seconds for an idle year", idle.seconds, 1),
        judge("peak megabytes", max(leap.megabytes, larger.megabytes), 64),
        judge("memory with 10 times the requests, over once", larger.megabytes / leap.megabytes, 1.1),
        judge("catalog step times, over the bare loop's speed", catalog.rate / bare.rate, 1 / 2, at_least=True),
    ]
