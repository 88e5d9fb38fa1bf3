"""The posterior: Stone's prior times the evidence of each list and each prior, in one conditional logit."""

from casmi_spec.stages.ranking.posterior.stage import Posterior

__all__ = ["Posterior"]
