# The classifiers on large tables, with the default threads: predict() on a million rows, and the
# time and memory of each learner on census-income-kdd. It exits with status 1 if a target is
# missed.
source("bench/common.R")
options(cli.progress_show_after = Inf)
set.seed(1)

adult <- read_shared("adult")
rules <- tidy(cn2(income ~ ., adult, prune = FALSE))[1:100, c("body", "head")]
million <- vctrs::vec_slice(adult, sample(nrow(adult), 1e6, replace = TRUE))
cases <- data.frame(type = c("class", "prob"), conflict = rep(c("first", "counts"), each = 2))
cases$seconds <- unlist(Map(function(type, conflict) {
  model <- rule_classifier(rules, adult, conflict = conflict)
  seconds(function() predict(model, million, type = type))
}, cases$type, cases$conflict))
show_table("predict(): a million rows, 100 rules (target: under 0.5 s)", list(cases))
rm(million)

census <- read_shared("census-income-kdd")
fits <- lapply(c("one_r", "ripper", "c45_rules", "cn2", "sequential_covering"), function(name) {
  start <- Sys.time()
  megabytes <- added_megabytes(name, list(income ~ ., census))
  data.frame(learner = name, seconds = as.double(Sys.time() - start, units = "secs"), megabytes)
})
show_table("Fitting 299,285 rows of 41 columns (target: within 1 GB)", fits)
quit(status = as.integer(any(cases$seconds >= 0.5, do.call(rbind, fits)$megabytes > 1024)))
