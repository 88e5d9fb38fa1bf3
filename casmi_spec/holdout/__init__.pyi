from .leakage import Leak as Leak
from .leakage import Leaks as Leaks
from .leakage import leaks as leaks
from .masking import Masking as Masking
from .masking import masks as masks
from .profile import HoldoutProfile as HoldoutProfile
from .splitting import Split as Split
from .splitting import split as split
