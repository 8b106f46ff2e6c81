# For summary(): the `n` columns that differ significantly on their own, and the value that differs
# most in each of the first few.
largest_differences <- function(plan, schemes, most = 10) {
  n_tests <- max(sum(plan$n_values), 1)
  found <- cpp_largest_differences(plan, significance_level / n_tests)
  gaps <- abs(found$confidence1 - found$confidence2)
  rank <- order(-gaps, enc2utf8(plan$names[found$column]), method = "radix")
  top <- lapply(found, `[`, rank[seq_len(min(most, length(rank)))])
  # Of labels with the same counts, the first in C order is named, whatever the order of the levels.
  for (i in seq_along(top$column)) {
    rows <- plan$level_rows[[top$column[[i]]]]
    same <- which(rows[, 1] == rows[top$level[[i]], 1] & rows[, 2] == rows[top$level[[i]], 2])
    labels <- schemes[[top$column[[i]]]]$labels[same]
    if (length(labels) > 1) top$level[[i]] <- same[order(enc2utf8(labels), method = "radix")][[1]]
  }
  c(top, list(p_adjusted = top$p_value * n_tests, n = length(rank)))
}
