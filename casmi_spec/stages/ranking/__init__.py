"""Ways to fuse channels into one order."""

from typing import Annotated

from pydantic import Field

from casmi_spec.stages.ranking.borda import Borda
from casmi_spec.stages.ranking.calibrated import CalibratedMerge
from casmi_spec.stages.ranking.combmnz import CombMnz
from casmi_spec.stages.ranking.posterior import Posterior
from casmi_spec.stages.ranking.rrf import Rrf
from casmi_spec.stages.ranking.zsum import ZSum

Ranking = Annotated[Rrf | ZSum | CombMnz | Borda | CalibratedMerge | Posterior, Field(discriminator="kind")]
