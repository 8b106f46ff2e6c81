# The fixtures were saved at format 1. Never write them again: add new ones for a new format.
people <- as.data.frame(Titanic)

test_that("rule tables saved at format 1 still work", {
  saved <- readRDS(test_path("fixtures", "rules-v1.rds"))
  mined <- druid(people, by = Survived, counts = Freq)
  expect_same_rules(saved$mined, mined)
  expect_equal(capture.output(saved$mined), capture.output(mined))
  expect_equal(capture.output(summary(saved$mined)), capture.output(summary(mined)))
  expect_equal(confint(saved$mined), confint(mined))
  expect_equal(
    bare(distinct_rules(saved$mined, people, counts = Freq)),
    bare(distinct_rules(mined, people, counts = Freq))
  )

  evaluated <- evaluate_rules(saved$mined, people, by = Survived, counts = Freq)
  expect_same_rules(saved$evaluated, evaluated)
  expect_equal(capture.output(saved$evaluated), capture.output(evaluated))
})

test_that("rules written to CSV at format 1 still have their counts", {
  saved <- read.csv(test_path("fixtures", "rules-v1.csv"))
  again <- evaluate_rules(saved, people, by = Survived, counts = Freq)
  expect_equal(rule_keys(again), rule_keys(saved))
  expect_true(all(again$same_direction))
})
