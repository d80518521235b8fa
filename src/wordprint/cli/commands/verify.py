import sys
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.report.percentages import chance
from wordprint.runtime.short_names import shortened, some

if TYPE_CHECKING:
    from wordprint.style.verification import CalibrationSummary, Evidence, Finding, Verification

_CONSTRUCTIONS = 5
_NAMED = 3


@click.command("verify")
@click.argument("known", required=False)
@click.argument("questioned", required=False)
@click.option(
    "--cases", metavar="TABLE", help="Many cases: text, group (the case) and role (known or unknown), or PAN's pairs."
)
@click.option("--background", metavar="DATA", help="Texts of the same kind by other authors, labelled by author.")
@click.option("--solved", metavar="TABLE", help="Cases as for --cases, with a label of Y (one author) or N.")
@click.option("--truth", metavar="FILE", help="PAN's file of answers, if --solved is a file of PAN's pairs.")
@click.option("--pool", is_flag=True, help="Judge all of QUESTIONED as one case, if one person surely wrote it all.")
@outputs.table("id, log10_lr and probability")
@outputs.record
@flags.reading("time", "multi_label", "answers")
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    known: str | None,
    questioned: str | None,
    output: str | None,
    record: str | None,
    as_json: bool,
    report: reporting.Report,
    **settings: Any,
) -> None:
    """Weigh the evidence that one author wrote both texts.

    KNOWN holds one author's texts, and each text of QUESTIONED is a case. The answer is a likelihood ratio,
    calibrated on --solved cases or on cases built from a --background.
    """
    cases = settings["cases"]
    sources = settings["background"], settings["solved"], settings["truth"]
    if inputs := [name for name in (known, questioned, cases, *sources) if name]:
        outputs.check([output, record, report.path], inputs, settings["metadata"], json=as_json)
    report.result = result = wordprint.verify(known, questioned, **settings)
    if record:
        outputs.write_text(terminal.to_json(result), "the record", record)
    as_table = output == "-" or (cases and not (output or as_json or sys.stdout.isatty()))
    if output or as_table:
        outputs.write_table([result.table], output)
    if as_json:
        terminal.print_json(result)
    elif len(result.cases) == 1 and not as_table:
        _show_case(result.cases[0], result)
    elif not as_table:
        _show_cases(result, rows=not output)
    _show_notes(result, reasons=bool(as_table) or len(result.cases) > 1)


def _show_case(case: "Finding", result: "Verification") -> None:
    terminal.field("Case", f"{case.id}: {case.questioned_words:,} words against {case.known_words:,} known")
    terminal.field("Answer", f"{case.answer.capitalize()}. {case.reason or ''}")
    if case.reason is None:
        terminal.field("Ratio", f"{case.ratio_in_words[:-1]} (log10 LR {case.log10_lr:+z.2f}).")
        terminal.field(
            "Meaning",
            "The ratio is not the probability that they wrote it, which also depends on the other evidence. "
            f"An even chance beforehand becomes {chance(case.probability)}, and 1 in 100 becomes "
            f"{chance(case.probability_from(0.01))}.",
        )
        _show_scale(result)
    if case.calibration:
        _show_calibration(case.calibration, result)
    if case.evidence and case.calibration and case.reason is None:
        _show_evidence(case.evidence, case.calibration, case.log10_lr)


def _show_scale(result: "Verification") -> None:
    steps = ", ".join(f"{name} from {ratio:,}" for ratio, name in result.scale)
    terminal.field("Scale", f"A ratio under {result.scale[0][0]} is inconclusive. Support is {steps}.")


def _show_calibration(calibration: "CalibrationSummary", result: "Verification") -> None:
    made = "solved" if calibration.source == "solved" else "built from the background"
    terminal.field(
        "Calibration",
        f"{calibration.same_cases:,} same-author and {calibration.different_cases:,} different-author cases, {made}, "
        f"with {'at most ' * result.authors_inferred}{max(calibration.same_authors, calibration.different_authors):,} "
        "known authors and typically "
        f"{calibration.questioned_words:,} words against {calibration.known_words:,} known",
    )
    terminal.field(
        "Errors",
        f"Expect a Cllr of {calibration.cllr:.2f} on new authors (0 is perfect, 1 is useless). Cross-validation gave "
        f"{calibration.measured_cllr:.2f}, and an AUC of {calibration.auc:.2f}. The scores leaned the wrong way in "
        f"{calibration.false_same:.0%} of different-author and {calibration.false_different:.0%} of same-author cases.",
    )
    terminal.field(
        "Support",
        f"One author got support in {calibration.true_support:.0%} of the same-author cases, and in "
        f"{calibration.false_support_on_topic:.0%} of {calibration.on_topic_cases:,} pairs by different authors that "
        "were chosen to be close in topic. An inconclusive answer does not rule the known author out.",
    )
    low, high = calibration.bounds
    terminal.field("Bounds", f"These cases support no log10 LR below {low:+.2f} or above {high:+.2f}.")
    terminal.field(
        "Reference",
        f"{result.reference_in_words}, less any of a case's own. "
        "They must be of the case's genre and period, or any two texts of that genre will pass for one author's.",
    )


def _show_evidence(evidence: "Evidence", calibration: "CalibrationSummary", total: float) -> None:
    columns = evidence.scores, calibration.typical_same, calibration.typical_different
    terminal.say()
    terminal.table(
        ["score", "this case", "usual for one author", "for two", "adds to log10 LR"],
        [
            [name, *(f"{column[name]:+.3f}" for column in columns), f"{added:+.2f}"]
            for name, added in evidence.contributions.items()
        ]
        + [[name, "", "", "", f"{added:+z.2f}"] for name, added in (*evidence.adjustments.items(), ("total", total))],
        indent=2,
    )
    terminal.say()
    terminal.say("  What weighed most in the grammar score (* is a masked word, Name a masked word with a capital):")
    shown = (*evidence.for_same[:_CONSTRUCTIONS], *evidence.for_different[:_CONSTRUCTIONS])
    terminal.table(
        ["pattern", "weight", "known", "questioned", "example"],
        [
            [terminal.clip(x.pattern, 22), f"{x.weight:+.1f}", x.known, x.questioned, terminal.clip(x.example, 50)]
            for x in shown
        ],
        indent=2,
    )


def _show_cases(result: "Verification", rows: bool) -> None:
    if rows:
        ids = shortened(case.id for case in result.cases)
        terminal.table(
            ["id", "log10_lr", "from even odds", "Cllr", "answer"],
            [
                [
                    ids[case.id],
                    "-" if case.reason else f"{case.log10_lr:+z.2f}",
                    "-" if case.reason else chance(case.probability),
                    f"{case.calibration.cllr:.2f}" if case.calibration else "-",
                    case.answer,
                ]
                for case in result.cases
            ],
        )
        terminal.say()
    terminal.field("Cases", ", ".join(f"{n:,} {verdict}" for verdict, n in result.verdict_counts.most_common()))
    terminal.field(
        "Meaning",
        "A ratio is not the probability that one author wrote both sides. The probability given holds only if that "
        "was an even chance beforehand.",
    )
    _show_scale(result)
    if calibrations := result.calibration_counts:
        _show_calibration(calibrations[0][0], result)
        if others := sum(count for _, count in calibrations[1:]):
            terminal.field(
                "Others", f"{others:,} of the cases had other calibrations, for their length or authors: see --json."
            )


def _show_notes(result: "Verification", reasons: bool) -> None:
    terminal.notes(result.notes)
    about: dict[str, list[str]] = {}
    for case in result.cases:
        for note in (*case.notes, *([case.reason] if reasons and case.reason else [])):
            about.setdefault(note, []).append(case.id)
    for note, ids in about.items():
        terminal.note(f"{some(ids, _NAMED)}: {note}" if len(result.cases) > 1 else note)
