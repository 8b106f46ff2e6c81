# For summary(): the columns whose `values` differ significantly on their own, and those in which
# the share of `missing` cells does. Each lists the `n` such columns' first few. `correction` is
# that of an overall rule, which a column that may be a head shares. The other tests are a layer of
# their own.
column_differences <- function(plan, schemes, correction, most = 10) {
  other_correction <- 2 * max(sum(plan$n_values, plan$has_missing), 1)
  corrections <- c(other_correction, correction)[plan$in_heads + 1L]
  found <- cpp_largest_differences(
    plan, log(significance_level / corrections), log(significance_level / other_correction)
  )
  is_missing <- found$level == lengths(plan$level_rows)[found$column] / 2
  found$p_adjusted <- adjust_p(
    found$log_p, replace(corrections[found$column], is_missing, other_correction)
  )
  rank <- seq_along(found$column)
  if (length(rank) > 1) {
    gaps <- abs(
      found$hits1 * found$cases2 - found$hits2 * found$cases1
    ) / (found$cases1 * found$cases2)
    rank <- order(-gaps, enc2utf8(plan$names[found$column]), method = "radix")
  }
  listed <- function(rows) {
    top <- rows[seq_len(min(most, length(rows)))]
    if (length(rank) > 0) found <- lapply(found, `[`, top)
    c(named_differences(found, plan, schemes), n = length(rows))
  }
  list(
    values = listed(rank[!is_missing[rank]]), missing = listed(rank[is_missing[rank]]),
    n_columns = length(unique.default(found$column))
  )
}

# Settles the `level` that stands for each difference, whatever the order of the levels and whether
# a database merged the rare ones. A label that `is_negated` stands for its column's only other one.
named_differences <- function(found, plan, schemes) {
  found$is_negated <- logical(length(found$column))
  for (i in seq_along(found$column)) {
    scheme <- schemes[[found$column[[i]]]]
    rows <- plan$level_rows[[found$column[[i]]]]
    level <- found$level[[i]]
    cases <- c(found$cases1[[i]], found$cases2[[i]])
    if (level > scheme$n_values) {
      found$level[[i]] <- scheme$n_values + 1L
    } else if (plan$n_values[[found$column[[i]]]] == 2 && 2 * sum(rows[level, ]) > sum(cases)) {
      # The rarer of two values was under 1%.
      other <- setdiff(which(rowSums(rows) > 0), c(level, nrow(rows)))
      found$is_negated[[i]] <- scheme$kind == "text" && !any(other > scheme$n_values)
      found$level[[i]] <- if (found$is_negated[[i]]) level else other
      found$hits1[[i]] <- cases[[1]] - found$hits1[[i]]
      found$hits2[[i]] <- cases[[2]] - found$hits2[[i]]
    } else if (scheme$kind == "text") {
      same <- which(rows[, 1] == rows[level, 1] & rows[, 2] == rows[level, 2])
      if (length(same) > 1) same <- same[order(enc2utf8(scheme$labels[same]), method = "radix")]
      found$level[[i]] <- same[[1]]
    }
  }
  found
}

# What a record keeps of named_differences(), given the text of their `conditions`.
recordable_differences <- function(found, conditions, schemes) {
  for (i in which(found$is_negated)) {
    scheme <- schemes[[found$column[[i]]]]
    labels <- as.list(level_values(scheme, found$level[[i]]))
    n <- length(labels)
    conditions[[i]] <- rule_text(
      new_rules(new_terms(rep(scheme$name, n), rep("!=", n), labels), length = n)
    )
  }
  c(
    list(
      condition = conditions, confidence1 = found$hits1 / found$cases1,
      confidence2 = found$hits2 / found$cases2
    ),
    found[c(count_columns, "p_adjusted", "n")]
  )
}

# Thresholds, none higher than the search's, at which the overall rule with the smallest p-value is
# discriminating. NULL if no value that may be a head has different shares.
thresholds_with_a_rule <- function(plan) {
  found <- cpp_largest_differences(plan, ifelse(plan$in_heads, Inf, -Inf), -Inf)
  shares <- list(found$hits1 / found$cases1, found$hits2 / found$cases2)
  is_common <- plan$n_values[found$column] == 2 &
    2 * (found$hits1 + found$hits2) > found$cases1 + found$cases2
  shares <- lapply(shares, function(share) ifelse(is_common, 1 - share, share))
  confidence <- do.call(pmax, shares)
  power <- 1 - do.call(pmin, shares) / confidence
  best <- order(!(power > 0) %in% TRUE, found$log_p, -power, -confidence)[1]
  if (!isTRUE(power[best] > 0)) {
    return(NULL)
  }
  reached <- c(min_confidence = confidence[[best]], min_power = power[[best]]) * (1 - 1e-9)
  unit <- 10^floor(log10(reached))
  signif(floor(reached / unit) * unit, 1)[reached < c(plan$min_confidence, plan$min_power)]
}
