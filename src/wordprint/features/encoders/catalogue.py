"""The built-in encoders. Each is pinned, so that a model depends neither on the day nor on what a cache holds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BuiltIn:
    name: str
    """Its name on the Hugging Face hub."""
    revision: str
    languages: tuple[str, ...]
    """The ISO 639 codes that its publisher lists."""
    licence: str
    megabytes: int
    """The size of the download."""
    files: tuple[str, ...]
    """The files that are used. Since they are known, a full cache needs no request."""
    prefix: str = ""
    """What its publisher says to put before a text that is to be classified."""
    aliases: tuple[str, ...] = ()


_ONNX_FILES = ("onnx/model_quantized.onnx", "tokenizer.json", "tokenizer_config.json")
_WEIGHT_FILES = ("model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json")
_SENTENCE_FILES = (*_WEIGHT_FILES, "modules.json", "sentence_bert_config.json", "1_Pooling/config.json")

_MINILM_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nl no pl pt "
    "ro ru sk sl sq sr sv th tr uk ur vi zh"
)
_XLM_LANGUAGES = (
    "af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id is "
    "it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa pl ps pt ro ru sa sd si sk sl "
    "so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh"
)

MINILM_ONNX = BuiltIn(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    ("en",),
    "Apache-2.0",
    24,
    _ONNX_FILES,
)
MINILM = BuiltIn(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ("en",),
    "Apache-2.0",
    91,
    _SENTENCE_FILES,
    aliases=("all-MiniLM-L6-v2",),
)
E5_SMALL = BuiltIn(
    "intfloat/e5-small-v2",
    "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    ("en",),
    "MIT",
    134,
    _SENTENCE_FILES,
    prefix="query: ",
    aliases=("e5-small-v2",),
)
MULTILINGUAL = BuiltIn(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    tuple(_MINILM_LANGUAGES.split()),
    "Apache-2.0",
    480,
    _SENTENCE_FILES,
    aliases=("multilingual", "paraphrase-multilingual-MiniLM-L12-v2"),
)
ROBERTA = BuiltIn(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    ("en",),
    "MIT",
    500,
    _WEIGHT_FILES,
    aliases=("roberta-base",),
)
XLM_ROBERTA = BuiltIn(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    tuple(_XLM_LANGUAGES.split()),
    "MIT",
    1125,
    _WEIGHT_FILES,
    aliases=("xlm-roberta-base",),
)
MPNET = BuiltIn(
    "sentence-transformers/all-mpnet-base-v2",
    "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    ("en",),
    "Apache-2.0",
    438,
    _SENTENCE_FILES,
    aliases=("all-mpnet-base-v2",),
)
MULTILINGUAL_MPNET = BuiltIn(
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    tuple(_MINILM_LANGUAGES.split()),
    "Apache-2.0",
    1121,
    _SENTENCE_FILES,
    aliases=("paraphrase-multilingual-mpnet-base-v2",),
)
BUILT_IN = (MINILM_ONNX, MINILM, E5_SMALL, MULTILINGUAL, ROBERTA, XLM_ROBERTA, MPNET, MULTILINGUAL_MPNET)


def built_in(name: str) -> BuiltIn | None:
    """The row with this name or alias, if there is one."""
    return next((row for row in BUILT_IN if name in (row.name, *row.aliases)), None)
