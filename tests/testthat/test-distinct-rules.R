test_that("every rule is kept or has a stand-in, and no two kept rules overlap", {
  data <- tangled_groups(1, n = 600)
  rules <- druid(data, by = group, min_support = 0.02, min_power = 0.3, keep = "discriminating")
  short <- distinct_rules(rules, data, overlap = 0.6)
  folded <- folded_rules(short)
  expect_equal(sum(short$stands_for), nrow(rules))
  expect_equal(nrow(folded) + sum(!is.na(match_rules(short, rules))), nrow(rules))
  expect_equal(short$body[folded$kept], folded$kept_body)

  weight <- as.vector(1 / table(data$group)[data$group])
  jaccard <- function(a, b) {
    hits <- function(x) sapply(paste(x$body, "&", x$head), holds_in, data)
    both <- crossprod(hits(a) * weight, hits(b))
    both / (outer(colSums(hits(a) * weight), colSums(hits(b) * weight), "+") - both)
  }
  direction <- sign(short$confidence1 - short$confidence2)
  among <- jaccard(short, short)
  expect_lt(max(among[upper.tri(among) & outer(direction, direction, "==")]), 0.6)
  overlapping <- folded[folded$reason == "overlap", ]
  expect_gt(nrow(overlapping), 10)
  expect_gte(min(diag(jaccard(overlapping, short[overlapping$kept, ]))), 0.6 - 1e-12)

  special <- folded[folded$reason == "special case", ][1, ]
  own <- holds_in(paste(special$body, "&", special$head), data)
  expect_equal(special$head, special$kept_head)
  expect_gte(weighted.mean(holds_in(special$kept_body, data)[own], weight[own]), 0.6)

  given <- match_rules(short, rules)
  kept <- short[!is.na(given), rule_table_columns]
  expect_equal(kept, rules[na.omit(given), ], ignore_attr = TRUE)
})

test_that("rules past the cliff, and mirror images, fold into the one finding", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(sample(c("a", "b"), 4000 * 6, replace = TRUE), 4000))
  data$group <- rep(c("x", "y"), each = 2000)
  data$h <- c(rep(c(TRUE, FALSE), c(1200, 800)), rep(c(TRUE, FALSE), c(640, 1360)))
  rules <- druid(data, by = group, head_cols = h)
  expect_true(nrow(rules) > 3 && all(rules$length > 0))
  short <- distinct_rules(rules, data)
  expect_equal(c(short$body, short$head), c("TRUE", "h == TRUE"))
  folded <- folded_rules(short)
  reason <- ifelse(folded$head == "h == TRUE", "", ", mirror image")
  expect_equal(folded$reason, paste0("needless condition", reason))

  mirrored <- druid(data, by = group, head_cols = h, min_power = 0.3, max_length = 0)
  folded <- folded_rules(distinct_rules(mirrored, data))
  expect_equal(c(folded$head, folded$reason), c("h == FALSE", "mirror image"))

  evaluated <- distinct_rules(evaluate_rules(rules, data, by = group), data)
  expect_false(anyNA(match_rules(evaluated, rules)))
})

test_that("counts fold as repeated rows do, and no rules give none", {
  people <- titanic_counts[rep(1:32, titanic_counts$Freq), 1:4]
  rules <- titanic_rules(min_power = 0.1)
  expect_identical(
    distinct_rules(rules, titanic_counts, counts = Freq, overlap = 0.4),
    distinct_rules(rules, people, overlap = 0.4)
  )
  none <- distinct_rules(rules[0, ], people)
  expect_equal(c(nrow(none), nrow(folded_rules(none))), c(0, 0))
  expect_error(distinct_rules(rules, titanic_counts), class = "druid_error_other_data")
  expect_error(folded_rules(rules), class = "druid_error_rules")
})
