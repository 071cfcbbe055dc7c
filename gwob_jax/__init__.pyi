from .agents.browsing import browse
from .agents.filling import fill_form
from .agents.miniwob import MiniWoBAgent
from .browser.env import BrowserEnv
from .browser.live.guard import Change
from .classic.dom.tables import Flag
from .classic.forms.design.reading import load_designs
from .classic.forms.level_generator import mutate_level, sample_level
from .classic.forms.levels import Level
from .compat.a2perf.env import WebNavigationEnv
from .compat.gymnax import FiveValueStep, FlatObservation
from .compat.webshop.agent.agent import VerifierAgent
from .compat.webshop.batch import BatchedTextEnv
from .compat.webshop.env import WebAgentTextEnv
from .compat.webshop.form_env import FormTextEnv
from .core.check import check_env
from .core.family import Events, Family
from .core.rows import RowKind, Rows, Verdict
from .core.state import Outcome
from .core.wrapper import Wrapper
from .envs import make
from .errors import GwobError, GwobWarning, InputError
from .miniwob.banks import join
from .networks.classic.encoder import ObservationEncoder
from .networks.classic.pointer import MatchingNetwork, PointerNetwork, RecurrentNetwork
from .networks.classic.transformer import TransformerNetwork
from .networks.interface import Pointer
from .networks.page import PageNetwork
from .networks.reader import ReaderNetwork
from .networks.shopper import ShopperNetwork
from .page.tables import Role, SiteFlag, read_observation
from .registration import register
from .render.episodes import draw, record_episode
from .shop.catalog.generator import generate_catalog
from .shop.catalog.instructions import InstructionParser
from .shop.catalog.reading import load_catalog
from .shop.verifier import Advice, verify
from .sites.design.generator import generate_site
from .sites.design.parts import Part, Site
from .text.env import TextBatch, TextEnv
from .train.evaluation import evaluate
from .train.policy import load_policy
from .train.recording import record_trajectories
from .train.run import train_policy

__version__: str
