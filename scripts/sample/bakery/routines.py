"""What the bakery's sessions do again and again, with the mistakes that they repeat."""

from sample.session import Session, digest


def run_tests(s: Session, count: int) -> None:
    s.run("pytest -q", f"{count} passed in {1 + count / 23:.2f}s")


def run_tests_with_redis_down(s: Session, count: int) -> None:
    s.run(
        "pytest -q",
        f"""
        E   redis.exceptions.ConnectionError: Error 111 connecting to localhost:6379. Connection refused.
        {count - 6} passed, 6 errors in 0.94s
    """,
        code=1,
    )
    s.say("The six checkout tests need Redis, and its container is not running.")
    s.run("docker compose up -d redis", "Container bakery-redis-1  Started")
    run_tests(s, count)


def lint(s: Session) -> None:
    s.run("ruff check .", "All checks passed!")


def migrate_without_a_database(s: Session) -> None:
    s.run(
        "python -m bakery.migrate",
        """
        Traceback (most recent call last):
          File "/home/sam/bakery/bakery/db.py", line 6, in connect
            db = sqlite3.connect(os.environ["BAKERY_DB"])
        KeyError: 'BAKERY_DB'
    """,
        code=1,
    )


def migrate(s: Session, name: str) -> None:
    s.run("BAKERY_DB=dev.db python -m bakery.migrate", f"Applied {name}")
    s.run("sqlite3 dev.db .schema > schema.sql")


def ship(s: Session, version: str, is_logged_out: bool = False) -> None:
    s.run(f"docker build -t bakery:{version} .", f"naming to bakery:{version} done")
    if is_logged_out:
        s.run(f"docker push bakery:{version}", "Error response from daemon: unauthorized: token has expired", code=1)
        s.run("make registry-login", "Login Succeeded")
    s.run(f"docker push bakery:{version}", f"{version}: digest: sha256:{digest(version)} size: 1786")
    s.run("kubectl rollout restart deploy/bakery", "deployment.apps/bakery restarted")
