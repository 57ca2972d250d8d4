"""The observers of any categorization task, as fitting sees them."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.confidence.evidence import FREE_LEVELS
from cogzoo.fitting.categorization.evidence import Evidence, HiddenEvidence, StimulusEvidence, evidence_of
from cogzoo.fitting.categorization.family import Observers, drawn_boundaries
from cogzoo.fitting.categorization.report import score_of
from cogzoo.fitting.categorization.response_tables import quantile_edges
from cogzoo.fitting.categorization.table_search import TableSearch
from cogzoo.fitting.ibs import Simulate
from cogzoo.fitting.likelihood import HELD_OUT, Likelihood, Prediction, Score, Settings
from cogzoo.fitting.space import Further, Space
from cogzoo.fitting.uncertainty import Uncertainty
from cogzoo.models import Bayes, Model, Observer
from cogzoo.models.observer import BOUNDARIES, LEVELS, SensoryNoise, Simulation, bias_names, is_of_perception
from cogzoo.models.parameters import Bounds, Parameters
from cogzoo.models.tables import reads_tables
from cogzoo.randomness import derive_seeds

_BIAS = Further(0.0, Bounds((-100, 100), (-4, 4), False))
_REPLICATES, _SCORING, _SCORING_A_FOLD = 6, 10.0, 3.0  # the last two are sizes, of all replicates together
_KNOTS_FOR_SCORING = 24


class GeneralTables:
    """One participant's trials, with a row for each stimulus and response that occurs."""

    def __init__(self, model_class: type[Model], trials: pd.DataFrame, evidence: Evidence, effort: float = 1) -> None:
        self.model_class, self.evidence, self.effort = cast(type[Observer], model_class), evidence, effort
        self.n_categories, self.levels = evidence.n_categories, int(trials["confidence_levels"].iloc[0])
        self.counted = ~trials[HELD_OUT].to_numpy() if HELD_OUT in trials else np.ones(len(trials), bool)
        shape = (evidence.groups.max() + 1, self.n_categories, self.levels)
        codes = np.ravel_multi_index((evidence.groups, trials["choice"], trials["confidence"] - 1), shape)
        distinct, self.row_of_trial = np.unique(codes, return_inverse=True)
        self.groups, self.choices, ratings = np.unravel_index(distinct, shape)
        self.ratings, self.counts = ratings.copy(), np.bincount(self.row_of_trial, self.counted)
        self.is_exact = model_class is Bayes and self.n_categories == 2 and not isinstance(evidence, StimulusEvidence)

    def observer(self, parameters: Parameters) -> Observer:
        fields = self.model_class.bounds()
        own = {name: value for name, value in parameters.items() if name in fields or not is_of_perception(name)}
        return self.model_class.for_task(own, self.n_categories, self.levels).with_prior(
            *self.evidence.prior(parameters)
        )

    def cdf(self, parameters: Parameters, size: float, seed: int, edges: Array | int) -> tuple[Array, Array]:
        model = self.observer(parameters)
        if self.is_exact and (odds := self.evidence.log_odds(parameters)):
            return self._exactly(cast(Bayes, model), *odds, edges)
        draws = self.evidence.draw(parameters, size * self.effort, seed)
        runs = model.simulate(draws.log_likelihoods, seed)
        if isinstance(edges, int):
            edges = quantile_edges(runs.confidence[:: len(runs.confidence) // (20 * edges) + 1], edges)
        return edges, self.evidence.table(parameters, draws, runs, edges, self.groups, self.choices)

    def _exactly(self, model: Bayes, means: Array, sds: Array, edges: Array | int) -> tuple[Array, Array]:
        if isinstance(edges, int):
            spread, bias = np.hypot(sds, model.decision_noise) + 1e-6, np.ptp(model.bias or 0)
            edges = np.geomspace(np.median(spread) / 100, (abs(means) + 4 * spread).max() + bias, 2 * edges)
        table = model.cumulative(np.column_stack([means, 0 * means]), np.r_[0, edges, np.inf], sds)
        return edges, table[self.groups, self.choices]

    def respond(self, parameters: Parameters, trials: Array, rng: np.random.Generator) -> tuple[Array, Simulation]:
        model = self.observer(parameters)
        runs = model.simulate(self.evidence.sample(parameters, trials, rng), int(rng.integers(2**63)))
        return model.report(runs, self.n_categories, rng.random(len(trials))), runs


class GeneralLikelihood:
    def __init__(self, space: Space, trials: pd.DataFrame, seed: int, effort: float) -> None:
        self.trials, self.seed = trials, seed
        self.tables = tables = GeneralTables(space.model_class, trials, evidence_of(trials), effort)
        self.chance = 1 / (tables.n_categories * tables.levels)
        self.search = TableSearch(space, tables, tables.levels, self.chance, seed)

    def fit(self, starts: int) -> Parameters:
        right = (self.trials["choice"] == self.trials.get("category", -1)).to_numpy()
        guess = self.tables.evidence.guess(right, self.tables.counted)
        return self.search.fit(starts, guess if self.tables.model_class is Bayes else self._guess_by_bayes(guess))

    def _guess_by_bayes(self, guess: Parameters) -> Parameters:
        """The Bayesian observer finds the perception and the biases sooner."""
        own = self.tables.model_class.bounds().keys() - SensoryNoise.bounds().keys()
        shared = self.search.space.without([*own, *self.search.boundaries])
        space = Space(Bayes, shared.names, shared.further, shared.fixed, shared.ranges)
        tables = GeneralTables(Bayes, self.trials, self.tables.evidence, self.tables.effort)
        guess = TableSearch(space, tables, tables.levels, self.chance, self.seed).rough_fit(guess)
        # Under strong evidence a model's confidence rounds to 1, and from there no search finds its way.
        while (weaker := self.tables.evidence.weaker(guess)) and self.search.has_a_tie(guess):
            guess = weaker
        return guess

    def score(self, parameters: Parameters, chosen: Array | None = None) -> Score:
        """From fresh random numbers."""
        evidence = evidence_of(self.trials, _KNOTS_FOR_SCORING)
        tables = GeneralTables(self.tables.model_class, self.trials, evidence, self.tables.effort)
        model, rows = tables.observer(parameters), tables.row_of_trial[slice(None) if chosen is None else chosen]
        size, replicates = (_SCORING if chosen is None else _SCORING_A_FOLD) / _REPLICATES, []
        for index in range(1 if tables.is_exact else _REPLICATES):
            cdf = tables.cdf(parameters, size, self.seed + 1000 + index, np.array(model.boundaries))[1]
            replicates.append(np.diff(cdf)[rows, tables.ratings[rows]])
        return score_of(np.array(replicates), model.lapse, self.chance)

    def uncertainty(self, parameters: Parameters) -> Uncertainty:
        return self.search.uncertainty(parameters)

    def predict(self, parameters: Parameters, repeats: int) -> Prediction:
        trials, rng = np.tile(np.arange(len(self.trials)), repeats), np.random.default_rng(self.seed)
        responses, runs = self.tables.respond(parameters, trials, rng)
        return Prediction(responses.reshape(repeats, -1), runs.samples.reshape(repeats, -1))


class GeneralObservers(Observers):
    usual_trials = 900

    def space(self, model_class: type[Model], trials: pd.DataFrame | None = None) -> Space:
        space = super().space(model_class)
        if reads_tables(model_class) or not issubclass(model_class, Observer):
            return space
        trials = _design(self.usual_trials) if trials is None else trials
        evidence, (count, levels) = evidence_of(trials), self.layout.sizes(trials)
        if clashes := evidence.further.keys() & model_class.bounds().keys():
            raise ValueError(f"{model_class.__name__} cannot have a parameter {min(clashes)}, which the data add.")
        process = space.without([*BOUNDARIES, "lapse", *([] if "contrast" in trials else SensoryNoise.bounds())])
        further = evidence.further | dict.fromkeys(bias_names(count), _BIAS)
        for name, default in model_class.default_boundaries(levels).items():
            further[name] = Further(default, model_class.bounds()["b1"])
        space = Space(model_class, [*process.names, *further, "lapse"], further)
        if model_class is Bayes and count == 2 and isinstance(evidence, HiddenEvidence) and len(evidence.further) == 1:
            return space.limited({"decision_noise": 0.0}, {})  # signal detection theory: that noise only lowers d
        return space

    def limited(self, space: Space, settings: Settings) -> Space:
        """A limit on a level of strength that this participant never met has nothing to act on."""
        known = {name.rpartition("_")[0] for name in space.further if is_of_perception(name)}
        unmet = {f"{name}_{level + 1}" for name in known for level in range(FREE_LEVELS)} - space.bounds.keys()
        fix = {name: value for name, value in settings.fix.items() if name not in unmet}
        bounds = {name: span for name, span in settings.bounds.items() if name not in unmet}
        return super().limited(space, replace(settings, fix=fix, bounds=bounds))

    def holding_out(self, model_class: type[Model], trials: pd.DataFrame, held_out: Array) -> pd.DataFrame:
        """Held-out trials stay as marked rows, so that every fold has the same levels and so the same parameters."""
        if reads_tables(model_class):
            return super().holding_out(model_class, trials, held_out)
        return trials.assign(**{HELD_OUT: held_out})

    def likelihood(self, space: Space, trials: pd.DataFrame, settings: Settings, seed: int) -> Likelihood:
        return GeneralLikelihood(space, trials, seed, settings.effort)

    def simulator(self, model_class: type[Model], trials: pd.DataFrame) -> Simulate:
        if reads_tables(model_class):
            return super().simulator(model_class, trials)
        tables = GeneralTables(model_class, trials, evidence_of(trials))
        return lambda parameters, rows, rng: tables.respond(parameters, rows, rng)[0]

    def simulate(self, model_class: type[Model], trials: int | None, seed: int) -> tuple[pd.DataFrame, Parameters]:
        random, table = np.random.default_rng(derive_seeds(seed, "fitting", 1)), _design(trials or self.usual_trials)
        table = table.sample(frac=1, random_state=random, ignore_index=True)
        space = self.space(model_class, table)
        if reads_tables(model_class):
            parameters = self.draw_parameters(space, random)
            return self.answered(model_class(**parameters), table, random), parameters
        parameters = self.draw_parameters(space.without([*BOUNDARIES, "lapse"]), random)
        parameters |= {f"d_{level}": level * random.uniform(0.6, 1.1) for level in (1, 2, 3)}
        parameters |= {"bias_1": random.uniform(-0.4, 0.4), "lapse": random.uniform(0.01, 0.1)}
        tables, rows = GeneralTables(model_class, table, evidence_of(table)), np.arange(len(table))
        parameters |= drawn_boundaries(tables.respond(parameters, rows, random)[1].confidence, random)
        return table.assign(
            **self.layout.response_columns(table, tables.respond(parameters, rows, random)[0])
        ), parameters


def _design(trials: int) -> pd.DataFrame:
    """The experiment that recovery imitates: two categories, three levels of strength and four of confidence."""
    columns = {"category": np.arange(trials) % 2, "strength": np.arange(trials) % 3 + 1.0}
    return pd.DataFrame(columns).assign(n_categories=2, confidence_levels=LEVELS, choice=0, confidence=1)
