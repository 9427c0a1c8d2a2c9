"""The works that a methods paragraph may cite, by how it cites them."""

REFERENCES = {
    "Akaike 1974": "Akaike H (1974). A new look at the statistical model identification. "
    "IEEE Transactions on Automatic Control 19, 716-723.",
    "Andrews, Ramsey and Cooper 2019": "Andrews B, Ramsey J, Cooper GF (2019). Learning "
    "high-dimensional directed acyclic graphs with mixed data-types. PMLR 104, 4-21.",
    "Brouard, Delaplace and Cardot 2008": "Brouard T, Delaplace A, Cardot H (2008). Evolutionary "
    "methods for learning Bayesian network structures. In Advances in Evolutionary Algorithms.",
    "Chickering 2002": "Chickering DM (2002). Optimal structure identification with greedy search. "
    "Journal of Machine Learning Research 3, 507-554.",
    "Chow and Liu 1968": "Chow CK, Liu CN (1968). Approximating discrete probability distributions "
    "with dependence trees. IEEE Transactions on Information Theory 14, 462-467.",
    "Cooper and Herskovits 1992": "Cooper GF, Herskovits E (1992). A Bayesian method for the "
    "induction of probabilistic networks from data. Machine Learning 9, 309-347.",
    "Friedman 1998": "Friedman N (1998). The Bayesian structural EM algorithm. "
    "Uncertainty in Artificial Intelligence 14, 129-138.",
    "Friedman, Goldszmidt and Wyner 1999": "Friedman N, Goldszmidt M, Wyner A (1999). Data "
    "analysis with Bayesian networks: a bootstrap approach. "
    "Uncertainty in Artificial Intelligence 15, 196-205.",
    "Heckerman, Geiger and Chickering 1995": "Heckerman D, Geiger D, Chickering DM (1995). "
    "Learning Bayesian networks: the combination of knowledge and statistical data. "
    "Machine Learning 20, 197-243.",
    "Kim, Yoo and Cho 2005": "Kim KJ, Yoo JO, Cho SB (2005). Robust inference of Bayesian networks "
    "using speciated evolution and ensemble. Foundations of Intelligent Systems, 92-101.",
    "Kish 1965": "Kish L (1965). Survey Sampling. Wiley.",
    "Kuipers, Moffa and Heckerman 2014": "Kuipers J, Moffa G, Heckerman D (2014). Addendum on the "
    "scoring of Gaussian directed acyclic graphical models. Annals of Statistics 42, 1689-1691.",
    "Richardson and Spirtes 2002": "Richardson T, Spirtes P (2002). Ancestral graph Markov models. "
    "Annals of Statistics 30, 962-1030.",
    "Minh, Nguyen and von Haeseler 2013": "Minh BQ, Nguyen MAT, von Haeseler A (2013). Ultrafast "
    "approximation for phylogenetic bootstrap. Molecular Biology and Evolution 30, 1188-1195.",
    "Olkin and Tate 1961": "Olkin I, Tate RF (1961). Multivariate correlation models with mixed "
    "discrete and continuous variables. Annals of Mathematical Statistics 32, 448-465.",
    "Schwarz 1978": "Schwarz G (1978). Estimating the dimension of a model. "
    "Annals of Statistics 6, 461-464.",
    "Silander and Myllymäki 2006": "Silander T, Myllymäki P (2006). A simple approach for finding "
    "the globally optimal Bayesian network structure. Proceedings of UAI 22, 445-452.",
    "Spirtes, Glymour and Scheines 2000": "Spirtes P, Glymour C, Scheines R (2000). Causation, "
    "Prediction, and Search, second edition. MIT Press.",
    "Zhang 2008": "Zhang J (2008). On the completeness of orientation rules for causal discovery "
    "in the presence of latent confounders and selection bias. "
    "Artificial Intelligence 172, 1873-1896.",
}
