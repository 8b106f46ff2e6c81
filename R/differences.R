# For summary(): the `n` columns that differ significantly on their own, and the value that differs
# most in each of the first few.
largest_differences <- function(plan, schemes, most = 10) {
  n_tests <- max(sum(plan$n_values), 1)
  found <- cpp_largest_differences(plan$level_rows, plan$sizes, significance_level / n_tests)
  names <- enc2utf8(plan$names[found[, 1]])
  rank <- order(-abs(found[, 3] - found[, 4]), names, method = "radix")
  top <- found[rank[seq_len(min(most, length(rank)))], , drop = FALSE]
  # Of labels with the same counts, the first in C order is named, whatever the order of the levels.
  level <- vapply(seq_len(nrow(top)), function(i) {
    rows <- plan$level_rows[[top[i, 1]]]
    same <- which(rows[, 1] == rows[top[i, 2], 1] & rows[, 2] == rows[top[i, 2], 2])
    labels <- schemes[[top[i, 1]]]$labels[same]
    if (length(labels) > 1) same[[order(enc2utf8(labels), method = "radix")[[1]]]] else same[[1]]
  }, 1L)
  list(
    column = as.integer(top[, 1]), level = level, confidence1 = top[, 3],
    confidence2 = top[, 4], p_adjusted = top[, 5] * n_tests, n = nrow(found)
  )
}
