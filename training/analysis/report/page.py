"""Writes the HTML file, with its figures inside it and again in a folder beside it."""

import base64
import itertools
import time
from collections import Counter
from importlib import metadata
from pathlib import Path

import jinja2

from rooflight.device.core.files import replace_file
from rooflight.training.analysis import plots, statistics
from rooflight.training.analysis.report import figures
from rooflight.training.analysis.report.corrections import corrections
from rooflight.training.analysis.report.people import Row, describe
from rooflight.training.analysis.report.sample import Sample, choose_sample
from rooflight.training.analysis.report.sections import Section, make_reader, make_sections
from rooflight.training.data.backup import backup_cautions
from rooflight.training.data.staging import staged
from rooflight.training.data.store import Store
from rooflight.training.study.listing import UNPLACED
from rooflight.training.study.orders import Order, all_orders
from rooflight.training.study.recovery import recover_all


def write_report(
    store: Store, study: str | None, simulated: bool, out: Path | None
) -> tuple[Sample, Path, Path]:
    """`out` is an HTML file or a folder. Returns the sample, that file and the figures' folder."""
    recover_all(store)
    with store.database.snapshot():  # the trainer may be storing more meanwhile
        sample, read = choose_sample(store, study, simulated), make_reader(store)
        main = sample.study.main_measure if sample.study else ""
        sections = list(make_sections(store, sample, read, main))
        people, mended = _people(store, sample), corrections(store, sample, read)
        erased, rejected = len(store.erased()), len(store.rejected())
    having = {section.scenario for section in sections if section.main}
    sections.sort(key=lambda section: section.scenario not in having)
    prefix = "simulated-" * sample.simulated
    file = out or Path()
    if file.suffix.lower() not in (".html", ".htm"):
        file /= f"{prefix}{sample.name or 'blocks'}-report.html"
    folder = file.with_name(f"{file.stem}-figures")
    images = _replace_figures(folder, prefix, sections, sample.simulated)
    page = _template().render(
        sample=sample,
        sections=sections,
        images=images,
        people=people,
        corrections=mended,
        orders=_orders(sample),
        missing=_missing(sample),
        cautions=backup_cautions(store.folder),
        erased=erased,
        rejected=rejected,
        written=time.strftime("%Y-%m-%d %H:%M %Z"),
        version=metadata.version("rooflight"),
    )
    replace_file(file, page.encode())
    return sample, file, folder


def _replace_figures(
    folder: Path, prefix: str, sections: list[Section], simulated: bool
) -> dict[tuple[str, str], str]:
    """Returns each as SVG in base 64, by section and kind."""
    images = {}
    with staged(folder) as new:
        for section in sections:
            for kind, picture in figures.draw(section, simulated).items():
                svg = new / f"{prefix}{section.slug}-{kind}.svg"
                plots.save(picture, svg.with_suffix(".png"))
                picture.set_layout_engine("none")  # doing it again would take as long as drawing
                plots.save(picture, svg)
                images[section.name, kind] = base64.b64encode(svg.read_bytes()).decode()
        # A figure that is no longer drawn may show someone who has since been erased.
        for kind, suffix in itertools.product(figures.PICTURES, ("png", "svg")):
            for old in folder.glob(f"*-{kind}.{suffix}"):
                old.unlink()
    return images


def _missing(sample: Sample) -> dict[str, list[str]]:
    """For each person, what was lost with the store."""
    if sample.name and sample.study is None:
        return {spec.participant: UNPLACED for table in sample.tables for spec in table.specs}
    return {person.code: person.missing for person in sample.enrolled if person.missing}


def _people(store: Store, sample: Sample) -> list[Row]:
    if sample.study is None:
        return []
    forms = sample.forms(store, lambda person: person.intake_form)
    return describe(sample.study.intake.asked(), forms)


def _orders(sample: Sample) -> list[tuple[Order, list[int]]]:
    """Each with how many finished it, in each group."""
    if sample.study is None:
        return []
    done = Counter((p.order.number, p.group) for p in sample.enrolled if p.step.kind == "done")
    groups = sample.study.group_names
    return [(o, [done[o.number, group] for group in groups]) for o in all_orders(sample.study)]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rooflight.training.analysis.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": statistics.format_number,
        "interval": statistics.format_interval,
        "p": statistics.format_p,
        "df": lambda df: f"{round(df, 1):g}",
    }
    return environment.get_template("report.html")
