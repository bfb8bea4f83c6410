"""A hiking club's map of its trails, in TypeScript."""

from pathlib import Path

from sample.project import Project
from sample.trailmap import features, trails


def tell(root: Path) -> None:
    site = Project(root, "trailmap")
    features.choose_a_library(site)
    trails.add_the_ridge(site)
    features.count_the_climb(site)
    trails.add_the_lake(site)
    features.draw_the_profile(site)
    trails.add_the_gorge(site)
    features.start_on_offline_maps(site)
