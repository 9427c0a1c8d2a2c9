"""The `mixed` score: the counts of the labels, plus a regression of the numbers on them.

Let R be the regression score of `gaussian/`, in which labels are columns of 0 and 1, and C the
adaptive score of `discrete/`. Of a family's parents, let L be those that have labels. Then

    a number's family scores   R(child, parents)
    a label's family scores    C(child, L) + R(child, parents) - R(child, L)

The last two terms are what the child adds to the regression of its numeric parents on L. So this is
a conditional Gaussian model with additive means and one covariance (Olkin and Tate 1961). Where
that overrates a label's numbers, they gain only what they do in `discriminant.py`.
"""
