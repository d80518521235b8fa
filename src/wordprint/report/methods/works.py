"""The works that a methods paragraph can cite."""

import re
from dataclasses import dataclass

# Each is keyed by its citation in the text.
_WORKS = {
    "Angelopoulos et al., 2023a": "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I., & Zrnic, T. (2023a). "
    "Prediction-powered inference. Science, 382(6671), 669–674.",
    "Angelopoulos et al., 2023b": "Angelopoulos, A. N., Duchi, J. C., & Zrnic, T. (2023b). "
    "PPI++: Efficient prediction-powered inference. arXiv:2311.01453.",
    "Brown et al., 2001": "Brown, L. D., Cai, T. T., & DasGupta, A. (2001). "
    "Interval estimation for a binomial proportion. Statistical Science, 16(2), 101–133.",
    "Conneau et al., 2020": "Conneau, A., et al. (2020). "
    "Unsupervised cross-lingual representation learning at scale. Proceedings of ACL, 8440–8451.",
    "Hsieh et al., 2008": "Hsieh, C.-J., Chang, K.-W., Lin, C.-J., Keerthi, S. S., & Sundararajan, S. (2008). "
    "A dual coordinate descent method for large-scale linear SVM. Proceedings of ICML, 408–415.",
    "Korn & Graubard, 1998": "Korn, E. L., & Graubard, B. I. (1998). Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Survey Methodology, 24(2), 193–201.",
    "Liu et al., 2019": "Liu, Y., et al. (2019). "
    "RoBERTa: A robustly optimized BERT pretraining approach. arXiv:1907.11692.",
    "Nadeau & Bengio, 2003": "Nadeau, C., & Bengio, Y. (2003). "
    "Inference for the generalization error. Machine Learning, 52(3), 239–281.",
    "Newcombe, 1998": "Newcombe, R. G. (1998). Interval estimation for the difference between independent "
    "proportions: Comparison of eleven methods. Statistics in Medicine, 17(8), 873–890.",
    "Reimers & Gurevych, 2019": "Reimers, N., & Gurevych, I. (2019). "
    "Sentence-BERT: Sentence embeddings using Siamese BERT-networks. Proceedings of EMNLP-IJCNLP, 3982–3992.",
    "Reimers & Gurevych, 2020": "Reimers, N., & Gurevych, I. (2020). Making monolingual sentence embeddings "
    "multilingual using knowledge distillation. Proceedings of EMNLP, 4512–4525.",
    "Wang et al., 2022": "Wang, L., et al. (2022). "
    "Text embeddings by weakly-supervised contrastive pre-training. arXiv:2212.03533.",
    "Wang & Manning, 2012": "Wang, S., & Manning, C. D. (2012). "
    "Baselines and bigrams: Simple, good sentiment and topic classification. Proceedings of ACL, 90–94.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
    "Zrnic & Candès, 2024": "Zrnic, T., & Candès, E. J. (2024). Cross-prediction-powered inference. "
    "Proceedings of the National Academy of Sciences, 121(15), e2322083121.",
}


@dataclass(frozen=True)
class Methods:
    paragraph: str

    @property
    def works(self) -> list[str]:
        """Just those that the paragraph cites, by author."""
        cited = {each for bracket in re.findall(r"\(([^()]*)\)", self.paragraph) for each in bracket.split("; ")}
        return [work for citation, work in _WORKS.items() if citation in cited]
