"""Covariance structures. Each declares its fields, its operator at p and its behaviour as p → ∞."""

from hdviz.model.covariances.base import Covariance, Profile
from hdviz.model.covariances.correlations import Block, CompoundSymmetry, Identity, PowerToeplitz
from hdviz.model.covariances.factors import Factors
from hdviz.model.covariances.spectra import MOST_SPIKES, PowerLaw, Spike, Spiked

__all__ = [
    "MOST_SPIKES",
    "Block",
    "CompoundSymmetry",
    "Covariance",
    "Factors",
    "Identity",
    "PowerLaw",
    "PowerToeplitz",
    "Profile",
    "Spike",
    "Spiked",
]
