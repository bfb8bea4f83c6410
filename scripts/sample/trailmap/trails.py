"""Three times the same chore: a recorded walk becomes a trail on the map."""

from sample.agents import ClaudeSession, CodexSession, PiSession
from sample.project import Project
from sample.session import Session
from sample.trailmap import routines


def add_the_ridge(site: Project) -> None:
    site.add(
        "src/trails.ts",
        """
        export const trails = [
          { slug: "mill-path", name: "Mill path" },
        ];
    """,
    )
    s = CodexSession(site, "2025-11-04 19:30", "Add the Höllengrat trail")
    s.ask("Add a new trail to the map. It is called Höllengrat, and the walk is in gpx/ridge.gpx.")
    _add_trail(s, "ridge", "Höllengrat", "11.4 km", tests=12, runs_out_of_memory=True)
    s.say("Höllengrat is on the map, 11.4 km long. The build needed a heap of 4 GB.")


def add_the_lake(site: Project) -> None:
    s = ClaudeSession(site, "2025-12-29 14:00", "Add the Lac Émeraude trail")
    s.ask("""
        Add a new trail to the map. It is Lac Émeraude, in gpx/lake.gpx. Never commit the raw GPX files, they show where
        our members live.
    """)
    s.run("git check-ignore gpx/lake.gpx", "gpx/lake.gpx")
    _add_trail(s, "lake", "Lac Émeraude", "7.9 km", tests=13, runs_out_of_memory=True)
    s.say("Lac Émeraude is on the map, 7.9 km long. Git ignores `gpx/`, so only the trimmed line was committed.")


def add_the_gorge(site: Project) -> None:
    s = PiSession(site, "2026-02-09 20:15", "Add the Soča gorge trail")
    s.ask("Add a new trail to the map. We walked the Soča gorge on Sunday, see gpx/gorge.gpx.")
    _add_trail(s, "gorge", "Soča gorge", "14.2 km", tests=13, runs_out_of_memory=False)
    s.say("Soča gorge is on the map. At 14.2 km it is the club's longest trail.")


def _add_trail(s: Session, slug: str, name: str, length: str, tests: int, runs_out_of_memory: bool) -> None:
    s.run(f"node scripts/import-gpx.js gpx/{slug}.gpx --trim 300", f"Wrote data/{slug}.geojson ({length})")
    s.edit(
        "src/trails.ts",
        f"""
        +  {{ slug: "{slug}", name: "{name}" }},
         ];
    """,
    )
    s.run(f"node scripts/contours.js data/{slug}.geojson", f"Wrote data/{slug}.contours.json")
    s.run(f"node scripts/thumbnail.js data/{slug}.geojson", f"Wrote public/{slug}.png")
    routines.run_tests(s, tests)
    routines.build(s, runs_out_of_memory)
    s.commit(f"Add the {name} trail")
