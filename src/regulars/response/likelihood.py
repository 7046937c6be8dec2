"""The likelihood that every method shares.

A customer with features x is offered r with chance f_z(r), and then buys with chance
π = σ(x·β + s·r). A row whose offer was recorded contributes f_z(r)·P(outcome | r). Any other
contributes Σ_r f_z(r)·P(outcome | r). Whether an offer was recorded may depend on the outcome only.

The parameters are [β, s, γ]. β has an intercept for each tier, s is one sensitivity or one for each
tier, and γ sets the shares unless they are fixed. Features are standardised and offers rescaled to
a range of 1, so that all are of order one.
"""

from dataclasses import dataclass, replace

import numpy as np

from regulars.arrays import Floats, Ints
from regulars.numerics.logit import log_likelihood, sigmoid
from regulars.response.rows import Rows, level_of
from regulars.response.shares import log_shares

_BLOCK = 8192


@dataclass(frozen=True)
class Scale:
    """What was taken off the features and the offers, and what they were divided by."""

    mean: Floats  # (features,)
    spread: Floats  # (features,)
    centre: float
    span: float
    tiers: int

    @classmethod
    def of(cls, rows: Rows, levels: Floats) -> "Scale":
        share = rows.count / rows.count.sum()
        mean = share @ rows.x
        spread = np.sqrt(share @ (rows.x - mean) ** 2)
        spread[np.ptp(rows.x, axis=0) == 0] = np.inf
        low, high = float(levels[0]), float(levels[-1])
        return cls(mean, spread, (low + high) / 2, high - low, int(rows.tier.max()) + 1)

    def columns(self, x: Floats, tier: Ints) -> Floats:
        """The columns that β multiplies, (tiers + features, rows)."""
        return np.vstack(
            [tier == np.arange(self.tiers)[:, None], ((x - self.mean) / self.spread).T]
        )

    def dose(self, offer: Floats) -> Floats:
        return (offer - self.centre) / self.span


@dataclass(frozen=True)
class Part:
    """Rows with the rows' axis last, sorted by cell."""

    x: Floats  # (len(β), rows)
    owner: Floats  # (len(s), rows) 1 for the sensitivity that applies
    bought: Floats  # (rows,)
    count: Floats  # (rows,)
    cell: Ints  # (rows,)

    def block(self, first: int) -> "Part":
        return Part(*(values[..., first : first + _BLOCK] for values in vars(self).values()))

    def log_odds(self, theta: Floats, doses: Floats) -> Floats:
        """Of buying under each dose, (doses, rows)."""
        p, k = len(self.x), len(self.owner)
        return theta[:p] @ self.x + doses[:, None] * (theta[p : p + k] @ self.owner)

    def design(self, dose: Floats | float) -> Floats:
        """The plain logit's design for these rows under these doses, (rows, len(β) + len(s))."""
        return np.vstack([self.x, self.owner * dose]).T


@dataclass(frozen=True)
class Likelihood:
    scale: Scale
    doses: Floats  # (levels,) the offer levels, rescaled
    seen: Part
    seen_design: Floats
    seen_counts: Floats  # (cells, levels)
    unseen: Part
    basis: Floats  # (cells, q); q is 0 where the shares are fixed
    fixed_shares: Floats | None = None  # (cells, levels)

    @classmethod
    def of(cls, rows: Rows, levels: Floats, basis: Floats, by_tier: bool = False) -> "Likelihood":
        scale = Scale.of(rows, levels)

        def part(some: Rows) -> Part:
            x = scale.columns(some.x, some.tier)
            owner = x[: scale.tiers] if by_tier else np.ones((1, len(some.count)))
            return Part(x, owner, some.bought.astype(np.float64), some.count, some.cell)

        rows = rows.take(np.argsort(rows.cell, kind="stable"))
        known = rows.take(rows.seen)
        seen = part(known)
        counts = count_offers(rows, levels, len(basis))
        design = seen.design(scale.dose(known.offer))
        return cls(
            scale, scale.dose(levels), seen, design, counts, part(rows.take(~rows.seen)), basis
        )

    def given(self, shares: Floats) -> "Likelihood":
        """The likelihood of [β, s] alone, with the shares fixed at (levels,) or (cells, levels)."""
        fixed = np.broadcast_to(np.maximum(shares, 1e-12), self.seen_counts.shape)
        return replace(self, basis=self.basis[:, :0], fixed_shares=fixed)

    @property
    def slope(self) -> int:
        """Where s begins among the parameters."""
        return len(self.seen.x)

    @property
    def buying(self) -> int:
        """The length of [β, s]."""
        return int(self.seen_design.shape[1])

    def shares(self, theta: Floats) -> Floats:
        """f, (cells, levels)."""
        if self.fixed_shares is not None:
            return self.fixed_shares
        logs = log_shares(self.basis, theta[self.buying :], len(self.doses))
        return np.exp(np.maximum(logs, -300))

    def posterior(self, part: Part, theta: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
        """Per level and row: the outcome's chance, and the level's given it. Then each row's L."""
        chance = sigmoid(part.log_odds(theta, self.doses) * (2 * part.bought - 1))
        joint = shares.T.take(part.cell, axis=1) * chance
        total = joint.sum(axis=0)
        return chance, joint / total, total

    def __call__(self, theta: Floats) -> tuple[float, Floats, Floats]:
        """The value, gradient and Hessian, the last by Louis's identity for missing data."""
        shares = self.shares(theta)
        cells, levels = shares.shape
        value, gradient, hessian = log_likelihood(
            theta[: self.buying], self.seen_design, self.seen.bought, self.seen.count
        )
        value += float((self.seen_counts * np.log(shares)).sum())
        sums = _Sums(
            value,
            gradient,
            hessian,
            np.zeros((cells, levels)),
            np.zeros((cells, levels - 1, self.buying)),
            np.zeros((cells, levels - 1, levels - 1)),
        )
        for first in range(0, len(self.unseen.count), _BLOCK):
            self._add_unseen(sums, self.unseen.block(first), theta, shares)
        if self.fixed_shares is not None:
            return sums.value, sums.gradient, sums.hessian
        return self._with_shares(sums, shares)

    def _add_unseen(self, sums: "_Sums", part: Part, theta: Floats, shares: Floats) -> None:
        chance, weight, total = self.posterior(part, theta, shares)
        n, x, owner, doses = part.count, part.x, part.owner, self.doses
        # Each level's first and second derivative of its chance in its log-odds, over L.
        missed = weight * (1 - chance)
        first, second = missed * (2 * part.bought - 1), missed * (1 - 2 * chance)
        by_x, by_s = first.sum(axis=0), doses @ first
        xx = x * (n * (second.sum(axis=0) - by_x**2)) @ x.T
        xs = x * (n * (doses @ second - by_x * by_s)) @ owner.T
        ss = owner * (n * (doses**2 @ second - by_s**2)) @ owner.T
        sums.value += float(n @ np.log(total))
        sums.gradient += np.concatenate([x @ (n * by_x), owner @ (n * by_s)])
        sums.hessian += np.block([[xx, xs], [xs.T, ss]])
        if self.fixed_shares is not None:
            return
        starts = np.flatnonzero(np.diff(part.cell, prepend=-1))
        cells = part.cell[starts]

        def by_cell(values: Floats) -> Floats:
            return np.add.reduceat(values, starts, axis=-1).T

        sums.counts[cells] += by_cell(weight * n)
        for level in range(1, len(doses)):
            w, d = n * weight[level], n * first[level]
            sums.cross[cells, level - 1, : len(x)] += by_cell(x * (d - w * by_x))
            sums.cross[cells, level - 1, len(x) :] += by_cell(owner * (d * doses[level] - w * by_s))
            sums.pairs[cells, level - 1] += by_cell(weight[1:] * w)

    def _with_shares(self, sums: "_Sums", shares: Floats) -> tuple[float, Floats, Floats]:
        """Add γ's terms: a multinomial logit of the expected counts, less what is lost unseen."""
        basis, f = self.basis, shares[:, 1:]
        counts = self.seen_counts + sums.counts
        total = counts.sum(axis=1, keepdims=True)
        gradient = ((counts[:, 1:] - total * f).T @ basis).ravel()
        diagonal = (sums.counts[:, 1:] - total * f)[:, :, None] * np.eye(f.shape[1])
        curvature = diagonal - sums.pairs + (total * f)[:, :, None] * f[:, None, :]
        own = np.tensordot(curvature[:, :, None] * basis[:, None, :, None], basis, (0, 0))
        cross = np.einsum("clp,cq->lqp", sums.cross, basis).reshape(len(gradient), -1)
        hessian = np.block([[sums.hessian, cross.T], [cross, own.reshape(len(gradient), -1)]])
        return sums.value, np.concatenate([sums.gradient, gradient]), hessian


@dataclass
class _Sums:
    value: float
    gradient: Floats  # in [β, s]
    hessian: Floats
    counts: Floats  # (cells, levels) expected offers of the unseen rows
    cross: Floats  # (cells, levels − 1, len([β, s])) second derivatives in a share's log-odds
    pairs: Floats  # (cells, levels − 1, levels − 1) products of the levels' posterior chances


def count_offers(rows: Rows, levels: Floats, cells: int) -> Floats:
    """The recorded offers, (cells, levels)."""
    seen = rows.seen
    place = rows.cell[seen] * len(levels) + level_of(rows.offer[seen], levels)
    counts = np.bincount(place, rows.count[seen], cells * len(levels))
    return counts.reshape(cells, -1).astype(np.float64)
