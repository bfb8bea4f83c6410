"""A logger of the ovens' temperatures, in Rust, which runs on a Raspberry Pi."""

from pathlib import Path

from sample.agents import ClaudeSession, CodexSession, GeminiSession, PiSession
from sample.project import Project
from sample.session import Session

TARGET = "aarch64-unknown-linux-gnu"


def tell(root: Path) -> None:
    logger = Project(root, "ovenlog")
    _log_to_csv(logger)
    _survive_a_loose_probe(logger)
    _log_the_offset(logger)
    _explain_the_gap(logger)
    _warn_of_a_cold_oven(logger)


def _run_tests(s: Session, count: int) -> None:
    s.run("cargo test", f"test result: ok. {count} passed; 0 failed; 0 ignored")


def _lint(s: Session) -> None:
    s.run("cargo clippy -- -D warnings", "Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.84s")


def _install(s: Session, tries_cargo: bool = False) -> None:
    if tries_cargo:
        s.run(f"cargo build --release --target {TARGET}", "error: linker `aarch64-linux-gnu-gcc` not found", code=101)
    s.run(f"cross build --release --target {TARGET}", "Finished `release` profile [optimized] target(s) in 38.10s")
    s.run(f"rsync target/{TARGET}/release/ovenlog ovenpi:bin/")
    s.run("ssh ovenpi systemctl --user restart ovenlog")
    s.run("ssh ovenpi systemctl --user is-active ovenlog", "active")


def _log_to_csv(logger: Project) -> None:
    logger.add("src/lib.rs", "pub mod probe;")
    logger.add(
        "src/main.rs",
        """
        fn report(celsius: f32) -> Result<()> {
            writeln!(std::io::stdout(), "{celsius}")
        }
    """,
    )
    s = CodexSession(logger, "2025-10-23 18:20", "Log oven temperatures to CSV")
    s.ask("The Pi reads the oven probe every ten seconds, but only prints it. Keep the readings. Do we need InfluxDB?")
    s.write(
        "src/log.rs",
        """
        use std::io::{Result, Write};

        pub fn append(file: &mut impl Write, celsius: f32) -> Result<()> {
            let now = chrono::Local::now().format("%F %T");
            writeln!(file, "{now},{celsius:.1}")
        }
    """,
    )
    s.edit("src/lib.rs", "+pub mod log;\n pub mod probe;")
    s.edit(
        "src/main.rs",
        """
         fn report(celsius: f32) -> Result<()> {
        -    writeln!(std::io::stdout(), "{celsius}")
        +    let name = chrono::Local::now().format("%F.csv").to_string();
        +    let mut file = std::fs::File::options().create(true).append(true).open(name)?;
        +    ovenlog::log::append(&mut file, celsius)
         }
    """,
    )
    _run_tests(s, 4)
    s.commit("Log readings to a CSV file")
    s.say("""
        No. We chose a CSV file for each day over InfluxDB because a day is only 8,640 lines, a power cut can spoil no
        more than the last of them, and the food inspector can open it in a spreadsheet.
    """)
    s.ask("Install it on the Pi.")
    _install(s, tries_cargo=True)
    s.say("It runs on the Pi. This laptop has no ARM linker, so I built it with `cross`, which brings its own.")


def _survive_a_loose_probe(logger: Project) -> None:
    logger.add(
        "src/probe.rs",
        """
        pub fn parse(line: &str) -> Option<f32> {
            let value = line.strip_prefix("T=")?;
            Some(value.trim().parse().unwrap())
        }
    """,
    )
    s = ClaudeSession(logger, "2025-12-02 06:50", "The logger dies when the oven door slams")
    s.ask("The logger dies whenever someone slams the oven door. Never use unwrap outside of tests.")
    s.read("src/probe.rs")
    s.run(
        "cargo run -- --replay captures/door.txt",
        """
        thread 'main' panicked at src/probe.rs:3:31:
        called `Result::unwrap()` on an `Err` value: ParseFloatError { kind: Invalid }
    """,
        code=101,
    )
    s.run("grep -v 'T=[0-9]' captures/door.txt", "T=OPEN")
    s.edit(
        "src/probe.rs",
        """
             let value = line.strip_prefix("T=")?;
        -    Some(value.trim().parse().unwrap())
        +    value.trim().parse().ok() // "OPEN" while the plug has no contact
    """,
    )
    s.run("cargo run -- --replay captures/door.txt", "59 readings, 1 skipped, 228.5 °C to 241.0 °C")
    _run_tests(s, 4)
    _lint(s)
    s.commit("Skip readings from a loose probe")
    s.say("The slam shakes the probe's plug, and it sends `T=OPEN` in place of a number. That reading is now skipped.")
    s.ask("Good, install it on the Pi.")
    _install(s, tries_cargo=True)
    s.say("The new build is running on the Pi.")


def _log_the_offset(logger: Project) -> None:
    s = PiSession(logger, "2026-01-07 17:35", "One October night has an hour twice")
    s.ask("The inspector asks why the log of 26 October has two readings for every time between 02:00 and 03:00.")
    s.cat("src/log.rs")
    s.edit(
        "src/log.rs",
        """
        -    let now = chrono::Local::now().format("%F %T");
        +    let now = chrono::Local::now().format("%F %T%:z");
    """,
    )
    _run_tests(s, 4)
    _lint(s)
    s.commit("Log the offset from UTC")
    s.say("""
        The clocks went back that night, so that hour happened twice. Each time now carries its offset, +02:00 or
        +01:00. We chose local time with an offset over UTC because the bakers compare the log with the wall clock.
    """)
    s.ask("Install it on the Pi, please.")
    _install(s)
    s.say("It is installed, and the service is active.")


def _explain_the_gap(logger: Project) -> None:
    s = GeminiSession(logger, "2026-02-24 08:05", "A gap in Monday's temperatures")
    s.ask("Monday's log has nothing from 04:12 to 04:31. Is the loose probe back?")
    s.run(
        "ssh ovenpi journalctl --list-boots | tail -2",
        """
        -1 Wed 2026-01-07 16:02:11 CET  Mon 2026-02-23 04:12:40 CET
         0 Mon 2026-02-23 04:31:05 CET  Tue 2026-02-24 09:06:30 CET
    """,
    )
    s.say("No, the Pi itself was off for those 19 minutes. The logger started again by itself, so I changed nothing.")


def _warn_of_a_cold_oven(logger: Project) -> None:
    s = CodexSession(logger, "2026-03-07 16:10", "Warn when the oven cools down", branch="cold-oven")
    s.ask("Add a check for an oven that stays under 180 °C for five minutes, and open a PR. I'll wire up the buzzer.")
    s.write(
        "src/alarm.rs",
        """
        const READINGS: usize = 30; // five minutes

        pub fn is_cold(readings: &[f32]) -> bool {
            readings.iter().rev().take(READINGS).all(|&celsius| celsius < 180.0)
        }

        #[test]
        fn an_open_door_is_no_alarm() {
            assert!(!is_cold(&[172.0, 175.5]));
        }
    """,
    )
    s.edit("src/lib.rs", "+pub mod alarm;\n pub mod log;")
    s.run(
        "cargo test",
        """
        thread 'alarm::an_open_door_is_no_alarm' panicked at src/alarm.rs:9:5:
        assertion failed: !is_cold(&[172.0, 175.5])
        test result: FAILED. 4 passed; 1 failed; 0 ignored
    """,
        code=101,
    )
    s.edit(
        "src/alarm.rs",
        """
        -    readings.iter().rev().take(READINGS).all(|&celsius| celsius < 180.0)
        +    readings.iter().rev().take_while(|&&celsius| celsius < 180.0).count() >= READINGS
    """,
    )
    _run_tests(s, 5)
    _lint(s)
    s.commit("Detect an oven that has cooled down")
    address = s.pull_request("Detect an oven that has cooled down", 3)
    s.say(f"`is_cold` needs 30 cold readings in a row, so loading the oven does not set it off. See {address}")
