"""Training the notation detector, which every job on pages rests on."""

from staffroom.cli import options


def train(
    out: options.Out,
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    kern: options.Kern = None,
    fonts: options.Fonts = None,
    engraved_pages: options.EngravedPages = 160,
    steps: options.Steps = 8000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the notation detector that tells music from other pages, and sizes pages without staves."""
    from staffroom.core.scores.datasets.corpus import Sources, build_corpus
    from staffroom.core.scores.training.notation_detector_training import train_notation_detector
    from staffroom.core.training.loop import Run

    options.require_any(muscima=muscima, kern=kern)
    run = Run(out, steps, minutes, seed, device).begin()
    train_notation_detector(build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed), run)
