# The fixtures were saved at the format in their names. Never write them again: add new ones for a
# new format.
people <- as.data.frame(Titanic)

test_that("rule tables saved at format 1 open whole, and claim only the evidence that they have", {
  saved <- readRDS(test_path("fixtures", "rules-v1.rds"))
  mined <- druid(people, by = Survived, counts = Freq)
  for (old in saved) {
    expect_equal(rule_keys(old), rule_keys(mined))
    n_tests <- attr(old, "druid")$n_tests
    expect_equal(old$p_adjusted, pmin(1, n_tests * old$p_value))
    expect_equal(
      confint(old, adjust = TRUE), confint(old, level = 1 - 0.05 / n_tests, adjust = FALSE)
    )
    for (kept in list(old, old[rev(seq_len(nrow(old))), ], name_populations(old, c("a", "b")))) {
      expect_s3_class(kept, "druid_rules")
      expect_equal(passes_both(kept), is_significant(kept) & kept$length == 0)
      text <- paste(
        capture.output(print(kept, width = 300), print(summary(kept), width = 300)), collapse = " "
      )
      expect_match(text, "druid 0.1.0.*does not test whether a condition changes the gap")
      expect_no_match(text, "full evidence|needless|missing|NA")
    }
    old$hits1[[1]] <- old$hits1[[1]] + 1
    expect_false(inherits(old, "druid_rules"))
  }
  expect_equal(summary(saved$mined)$differences$head[[1]], 'Sex == "Male"')

  again <- evaluate_rules(saved$mined, people, counts = Freq)
  expect_equal(again$p_adjusted, saved$mined$p_adjusted)
  expect_equal(again$p_body < 0.05, mined$p_body[match_rules(again, mined)] < 0.05)
  short <- function(rules) rule_keys(distinct_rules(rules, people, counts = Freq))
  expect_equal(short(saved$mined), short(mined))
  expect_equal(explain_rule(saved$mined, people, counts = Freq, rule = 1)$verdict, "outstanding")
})

test_that("rule tables saved at format 2 still work, and a later format is refused", {
  saved <- readRDS(test_path("fixtures", "rules-v2.rds"))
  mined <- druid(people, by = Survived, counts = Freq)
  fresh <- list(
    mined, distinct_rules(mined, people, counts = Freq),
    evaluate_rules(mined, people, counts = Freq)
  )
  for (i in seq_along(fresh)) {
    expect_same_rules(saved[[i]], fresh[[i]])
    expect_equal(
      capture.output(saved[[i]], summary(saved[[i]])),
      capture.output(fresh[[i]], summary(fresh[[i]]))
    )
  }
  attr(mined, "druid")$format <- 3L
  expect_error(confint(mined), "later version", class = "druid_error_rules")
})

test_that("rules written to CSV at format 1 still have their counts", {
  saved <- read.csv(test_path("fixtures", "rules-v1.csv"))
  again <- evaluate_rules(saved, people, by = Survived, counts = Freq)
  expect_equal(rule_keys(again), rule_keys(saved))
  expect_true(all(again$same_direction))
})
