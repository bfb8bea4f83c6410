"""What the trail map's sessions do again and again, with the mistakes that they repeat."""

from sample.session import Session


def run_tests(s: Session, count: int) -> None:
    s.run("pnpm test", f"Tests  {count} passed ({count})")


def check_types(s: Session) -> None:
    s.run("pnpm typecheck", "> tsc --noEmit")


def build(s: Session, runs_out_of_memory: bool = False) -> None:
    if runs_out_of_memory:
        s.run(
            "pnpm build",
            """
            transforming...
            FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory
        """,
            code=134,
        )
        s.say("The build holds all the contour lines in memory, which is more than Node's default heap.")
    s.run("NODE_OPTIONS=--max-old-space-size=4096 pnpm build", "transforming...\n✓ built in 41.20s")
