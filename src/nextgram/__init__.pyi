from .errors import FileError as FileError
from .errors import GenerationError as GenerationError
from .errors import InputError as InputError
from .errors import InputTypeError as InputTypeError
from .errors import MissingFileError as MissingFileError
from .errors import MissingPackageError as MissingPackageError
from .errors import ModelFileError as ModelFileError
from .errors import NextgramError as NextgramError
from .errors import NextgramWarning as NextgramWarning
from .model.info import ModelInfo as ModelInfo
from .model.loading import load as load
from .model.model import Model as Model
from .model.ranking import Prediction as Prediction
from .model.scoring import Score as Score
from .model.scoring import Scores as Scores
from .model.scoring import TokenScore as TokenScore
from .model.training import train as train
from .model.training import train_to_file as train_to_file
from .text.plain import detokenize as detokenize
from .text.plain import ngrams as ngrams
from .text.plain import split_sentences as split_sentences
from .text.plain import tokenize as tokenize
from .text.sample import sample_text as sample_text
from .text.vocabulary import Vocabulary as Vocabulary

__version__: str
