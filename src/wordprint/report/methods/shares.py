"""How shares were estimated."""

from collections.abc import Iterator

from wordprint.analysis.shares import Shares
from wordprint.analysis.shares.cross_fitting import FOLDS
from wordprint.analysis.shares.estimator import FEWEST_FOR_MODEL
from wordprint.report.methods.classifier import described, software
from wordprint.report.methods.works import Methods
from wordprint.runtime.wording import counted


def _estimate(result: Shares) -> Iterator[str]:
    scored = f"the labelled texts and {result.scored - result.labelled:,} others, drawn at random,"
    scored = "every text" if result.scored == result.rows else scored
    power = f"λ = {result.power:.2f} {'on average' if result.multi_label or result.stratified else 'for all texts'}"
    if not result.trained:
        yield "No classifier was used, so the estimates rest on the sample's proportions."
    elif not result.power:
        yield "A classifier added no precision, so the estimates rest on the sample's proportions."
    else:
        yield (
            f"We used prediction-powered inference (Angelopoulos et al., 2023a) with power tuning (Angelopoulos et "
            f"al., 2023b; {power}) and {FOLDS}-fold cross-fitting (Zrnic & Candès, "
            f"2024): {scored} got probabilities from a classifier that was trained on the other "
            f"folds, and their mean was corrected by the errors on the sample. Folds kept "
            f"{'groups and ' * result.whole_groups}duplicates together."
        )
        yield f"The classifier was {described(result.trained, result.trained.learners)}."
        if any(0 < each.random_rows < FEWEST_FOR_MODEL for each in result.subgroups):
            yield f"Subgroups with under {FEWEST_FOR_MODEL} sampled texts were estimated from those texts alone."
    yield (
        f"The 95% intervals are score intervals (Wilson, 1927){', adapted to the residuals' * bool(result.power)}, "
        "with a finite population correction and Poisson bounds for very small counts (Brown et al., 2001). They "
        "describe these texts, and take the given labels to be correct."
    )
    if result.stratified:
        yield f"The shares of all texts weight each subgroup of {result.by} by its size."
    if result.sampled_groups:
        yield (
            f"Since the sample was clustered in {counted(result.sampled_groups, 'group')}, they use a cluster-robust "
            "design effect and Student's t (Korn & Graubard, 1998)."
        )
    if result.differences:
        yield (
            "Intervals for differences between subgroups combine those of the two shares (Newcombe, 1998), and a "
            "difference was taken to be beyond chance only after Bonferroni's correction for all comparisons."
        )


def methods_of(result: Shares) -> Methods:
    by = f", overall and by {'month of ' * result.by_month}{result.by}," * bool(result.by)
    subject = f"The shares of {counted(len(result.shares), 'label')} among {counted(result.rows, 'text')}{by}"
    if result.exact:
        return Methods(f"{subject} were counted with {software(result.seed)}. Every text was labelled.")
    sentences = [
        f"{subject} were estimated with {software(result.seed)} from {counted(result.random_rows, 'labelled text')}, "
        f"which were taken to be a {'stratified ' * result.stratified}random sample and did not clearly differ from "
        "the rest in a test."
    ]
    if others := result.labelled - result.random_rows:
        use = "trained the classifier, but were" if result.power else "were"
        sentences.append(f"Further labelled texts ({others:,}) {use} no part of that sample.")
    return Methods(" ".join([*sentences, *_estimate(result)]))
