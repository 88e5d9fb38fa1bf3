"""Ways to fuse channels into one order."""

from typing import Annotated

from pydantic import SerializeAsAny

from casmi_spec.stages.kinds import StageKinds
from casmi_spec.stages.ranking.base import Ranker
from casmi_spec.stages.ranking.borda import Borda
from casmi_spec.stages.ranking.calibrated import CalibratedMerge
from casmi_spec.stages.ranking.combmnz import CombMnz
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.ranking.rrf import Rrf
from casmi_spec.stages.ranking.zsum import ZSum

RANKINGS: StageKinds[Ranker] = StageKinds(
    "ranking", "casmi_spec.rankings", Ranker, [Rrf, ZSum, CombMnz, Borda, CalibratedMerge, Posterior]
)
Ranking = Annotated[Ranker, RANKINGS.validator(), SerializeAsAny()]
