"""What the trail map learns to do. The last of it is left unfinished."""

from sample.agents import ClaudeSession, CodexSession
from sample.project import Project
from sample.trailmap import routines


def choose_a_library(site: Project) -> None:
    s = ClaudeSession(site, "2025-10-19 10:30", "Choose a map library")
    s.ask("The hiking club wants its trails on a real map, one day also without reception. Leaflet or MapLibre?")
    s.say("""
        I would choose **MapLibre** over Leaflet, because it draws vector tiles by itself. They stay sharp at any zoom,
        and a valley takes a few megabytes where pictures would take hundreds, which matters for offline use. Leaflet
        is smaller and simpler, and would be my choice for a map that is always online.
    """)
    s.ask("MapLibre, then. Always use pnpm in this repo, never npm.")
    s.run("pnpm add maplibre-gl", "dependencies:\n+ maplibre-gl 5.9.0")
    s.write(
        "src/map.ts",
        """
        import { Map } from "maplibre-gl";

        export function showMap() {
          return new Map({ container: document.getElementById("map"), style: "/style.json" });
        }
    """,
    )
    s.run(
        "pnpm typecheck",
        """
        src/map.ts(4,20): error TS2322: Type 'HTMLElement | null' is not assignable to type 'string | HTMLElement'.
    """,
        code=2,
    )
    s.edit(
        "src/map.ts",
        """
        -  return new Map({ container: document.getElementById("map"), style: "/style.json" });
        +  return new Map({ container: "map", style: "/style.json" });
    """,
    )
    routines.check_types(s)
    routines.run_tests(s, 12)
    s.commit("Show the map with MapLibre")
    s.say("The map is in `src/map.ts`. It is given the element's id, since `getElementById` can return null.")


def count_the_climb(site: Project) -> None:
    site.add(
        "src/elevation.ts",
        """
        export function climb(heights: number[]): number {
          let total = 0;
          let last = heights[0];
          for (const height of heights) {
            total += Math.max(0, height - last);
            last = height;
          }
          return total;
        }
    """,
    )
    s = CodexSession(site, "2025-11-19 20:05", "The flat Mill path climbs 412 m")
    s.ask("The site says the Mill path climbs 412 m. It follows a canal.")
    s.cat("src/elevation.ts")
    s.write(
        "src/elevation.test.ts",
        """
        import { expect, test } from "vitest";
        import { climb } from "./elevation";

        test("jitter is no climb", () => expect(climb([200, 202, 199, 202, 200])).toBe(0));
    """,
    )
    s.run(
        "pnpm test",
        """
        FAIL  src/elevation.test.ts > jitter is no climb
        AssertionError: expected 5 to be +0
        Tests  1 failed | 12 passed (13)
    """,
        code=1,
    )
    s.edit(
        "src/elevation.ts",
        """
           for (const height of heights) {
        +    if (Math.abs(height - last) < 5) continue; // GPS jitter
             total += Math.max(0, height - last);
    """,
    )
    routines.run_tests(s, 13)
    routines.check_types(s)
    s.commit("Ignore GPS jitter in the climb")
    s.say("""
        GPS heights wobble by two or three metres, and every wobble upwards was added. A change now counts once it
        reaches 5 m. We chose a threshold over a moving average because an average also flattens real summits.
    """)


def draw_the_profile(site: Project) -> None:
    s = ClaudeSession(site, "2026-01-18 11:10", "Plan the elevation profile")
    s.ask("I'd like an elevation profile under each trail. What would it take?")
    s.read("src/elevation.ts")
    s.say("The heights are already there. A chart library would bring axes and tooltips; plain SVG, just the line.")
    fork = s.fork("2026-01-18 15:40", "Draw the elevation profile as SVG")
    s.ask("How heavy would a chart library be?")
    s.run("node scripts/weigh.js chart.js", "chart.js would add 68 kB to the page, gzipped")
    s.say("68 kB more on each visit, which is a lot on a mountain with one bar of reception. I changed nothing.")
    fork.ask("Try plain SVG, with no library.")
    fork.edit(
        "src/elevation.ts",
        """
           return total;
         }
        +
        +export function profile(heights: number[]): string {
        +  const top = Math.max(...heights);
        +  return `<polyline points="${heights.map((height, x) => `${x},${top - height}`).join(" ")}"/>`;
        +}
    """,
    )
    routines.check_types(fork)
    routines.run_tests(fork, 13)
    fork.commit("Draw the elevation profile as SVG")
    fork.say("`profile` draws the line in four lines of code, with nothing more to download. It has no tooltips.")


def start_on_offline_maps(site: Project) -> None:
    plan = ["Save a trail's tiles", "Fit the longest trail into the quota", "Add a button to the trail's page"]
    s = ClaudeSession(site, "2026-03-11 19:45", "Save maps for offline use", branch="offline")
    s.ask(
        "Let people save a trail's map before they set out. It has to fit in 50 MB. Don't commit until I've tried it."
    )
    s.write(
        "src/offline.ts",
        """
        import { tilesAlong } from "./tiles";

        const ZOOMS = [10, 11, 12, 13, 14, 15, 16];

        export async function save(slug: string) {
          const cache = await caches.open(slug);
          await cache.addAll(ZOOMS.flatMap((zoom) => tilesAlong(slug, zoom)));
        }
    """,
    )
    s.write(
        "src/offline.test.ts",
        """
        import { test } from "vitest";
        import { save } from "./offline";
        import { withQuota } from "./testing";
        import { trails } from "./trails";

        test.each(trails)("$slug fits in 50 MB", ({ slug }) => withQuota(50, () => save(slug)));
    """,
    )
    routines.check_types(s)
    s.plan(plan, done=1)
    s.run("pnpm test", _over_quota(megabytes=96), code=1)
    s.say("Only the gorge is too large. The closest zoom has the most tiles, so I'll leave it out.")
    s.edit(
        "src/offline.ts",
        """
        -const ZOOMS = [10, 11, 12, 13, 14, 15, 16];
        +const ZOOMS = [10, 11, 12, 13, 14, 15];
    """,
    )
    s.run("pnpm test", _over_quota(megabytes=58), code=1)
    s.say("""
        Three of the four trails can be saved. The Soča gorge still fails: without zoom 16 it needs 58 MB, down from 96.
        Nothing is committed.

        Should I drop zoom 15 too, which hides the small paths, or save a narrower strip along the trail?
    """)


def _over_quota(megabytes: int) -> str:
    return f"""
        FAIL  src/offline.test.ts > gorge fits in 50 MB
        QuotaExceededError: the cache needs {megabytes} MB of 50 MB
        Tests  1 failed | 16 passed (17)
    """
