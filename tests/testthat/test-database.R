test_that("SQLite gives the answers of the collected table, and is not written to", {
  con <- local_sqlite()
  expect_engine_agrees(con, has_dates = FALSE)
  table <- put_table(con, shoppers(seed = 2))
  DBI::dbExecute(con, "PRAGMA query_only = ON")
  expect_as_collected(table, by = side, max_length = 1, min_support = 0, min_confidence = 0)
})

test_that("two lazy tables, pipelines, counts and groups are read as frames are", {
  con <- local_sqlite()
  table <- put_table(con, shoppers()[1:7])
  web <- dplyr::select(dplyr::filter(table, side == "web"), -side)
  shop <- dplyr::select(dplyr::filter(table, side == "shop"), spend, !side)
  found <- druid(web, shop, head_cols = c(plan, spend))
  mixed <- function() druid(web, dplyr::collect(shop))
  expect_error(mixed(), class = "druid_error_data")
  web <- dplyr::collect(web)
  shop <- dplyr::collect(shop)
  expect_identical(found, druid(web, shop, head_cols = c(plan, spend)))

  counted <- dplyr::group_by(dplyr::mutate(table, n = big %% 4, c1 = -spend), plan)
  expect_as_collected(counted, by = stars, groups = c(3, 1), counts = n, max_length = 1)
})

test_that("bin edges are those found in memory, whatever the distribution", {
  con <- local_sqlite()
  withr::local_seed(3)
  n <- 400
  data <- data.frame(
    side = rep(1:2, each = n / 2), n = sample(5000, n, TRUE), tails = sort(rcauchy(n)^5),
    ends = sort(c(-Inf, Inf, rep(Inf, 120), rnorm(n - 122))), close = 1 + seq_len(n) * 2^-52,
    tiny = sort(runif(n)) * 1e-200, some = sort(sample(15, n, TRUE))
  )
  for (bins in c(2, 5, 20)) {
    expect_as_collected(
      put_table(con, data),
      by = side, counts = n, bins = bins, max_length = 0, min_confidence = 0, min_power = 0
    )
  }
})

test_that("integers past 2^53 stay exact", {
  skip_if_not_installed("bit64")
  data <- shoppers()[c("side", "plan")]
  offsets <- ifelse(data$side == "web", 1, seq_len(nrow(data)))
  data$key <- bit64::as.integer64("9007199254740992") + offsets
  expect_as_collected(put_table(local_sqlite(), data), by = side)
})

test_that("rare values are merged, even when the first rows do not show them", {
  con <- local_sqlite()
  n <- 120000
  data <- data.frame(side = rep(1:2, c(3000, n - 3000)), id = c(rep("a", 4000), 4001:n))
  table <- put_table(con, data)
  expect_as_collected(table, by = side, run = function(...) quietly(druid(...)))

  populations <- read_populations(table, , list(by = quo(side)), NULL, NULL, engine(), NULL)
  settings <- search_settings(0.1, 0.5, NULL, "outstanding", 0.05, "binomial", "omit", 4, NULL)
  settings$min_support <- c(0.1, 0.1)
  cuts <- search_cuts(list(names = "id", in_heads = TRUE), settings, populations$sizes)
  expect_identical(nrow(fetch_coded(populations, "id", cuts)$parts[[1]]$frame), 3L)
})

test_that("distinct rows arrive in several chunks, within the memory limit", {
  withr::local_seed(4)
  data <- as.data.frame(replicate(6, sample(letters[1:9], 130000, TRUE)))
  data$side <- data$V1 < "e"
  table <- put_table(local_sqlite(), data)
  expect_as_collected(table, by = side, max_length = 1)
  withr::local_options(druid.max_memory = 1e6)
  expect_error(druid(table, by = side), class = "druid_error_memory")
})

test_that("every type of SQLite's is read as the driver reads it, or refused", {
  local_sqlite()
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite(), extended_types = TRUE))
  moment <- "DATETIME('2024-03-05', (k * 1000) || ' minutes')"
  table <- typed_table(con, list(
    whole = c("INTEGER", "k"), huge = c("INTEGER", late_or("9007199254740993", "k % 3")),
    float = c("REAL", late_or("9e999", "k / 10.0")), mixed = c("NUMERIC", late_or("0.5", "k")),
    label = c("TEXT COLLATE NOCASE", late_or("'Yes'", "CASE WHEN k > 9 THEN 'yes' ELSE 'no' END")),
    day = c("DATE", "DATE('2024-03-05', k || ' days')"), serial = c("DATE", "19000 + k"),
    moment = c("TIMESTAMP", late_or(paste(moment, "|| '.25'"), moment)),
    clock = c("TIME", sprintf("TIME(%s)", moment)), digits = c("TEXT", "k"),
    truth = c("TEXT", "CASE WHEN k > 9 THEN 'TRUE' END"), blank = c("INTEGER", "NULL"),
    stray = c("INTEGER", "CASE WHEN i = 1 THEN 'zz' ELSE 1 END"), bytes = c("BLOB", "X'00'"),
    garbled = c("DATE", late_or("'2024-02-30'", "'2024-02-01'"))
  ))
  expect_refused(table, "stray", "integer and text")
  expect_refused(table, "bytes", "blob")
  expect_refused(table, "garbled", "ISO")
  table <- dplyr::select(table, !c(stray, bytes, garbled))
  expect_conforms(table)
  expect_splits_conform(table, c("whole", "huge", "label", "day", "moment", "clock"))
  expect_pairs_conform(table, list(
    c("whole", "float"), c("whole", "digits"), c("blank", "label"), c("day", "blank"),
    c("day", "serial"), c("day", "moment"), c("huge", "digits")
  ))
})

test_that("a rule's expression follows the verbs before it", {
  table <- put_table(local_sqlite(), shoppers()[c("side", "spend", "big")])
  other <- dplyr::distinct(table, side, big = 1)
  pipelines <- list(
    dplyr::mutate(table, spend = -spend), dplyr::select(table, spend = big, big = spend),
    dplyr::left_join(table, other, by = "side", suffix = c("", "2"))
  )
  for (pipeline in pipelines) expect_same_filters(pipeline, "spend > 1 & big > 1e9")
  expect_same_filters(dplyr::rename(table, `a\\.{b}` = spend), "`a\\\\.{b}` > 1")
})

test_that("columns that were not chosen are not read", {
  table <- put_table(local_sqlite(), shoppers()[c("side", "plan", "spend")])
  broken <- dplyr::mutate(table, overflow = dplyr::sql("abs(-9223372036854775807 - (side = side))"))
  expect_error(druid(broken, by = side), class = "druid_error_database")
  expect_identical(
    druid(broken, by = side, body_cols = plan, head_cols = spend),
    druid(table, by = side, body_cols = plan, head_cols = spend)
  )
})

test_that("bad tables give errors that name the cause", {
  con <- local_sqlite()
  table <- put_table(con, shoppers())
  expect_error(druid(table, by = side, counts = spend), class = "druid_error_counts")
  expect_error(druid(table, by = stars), class = "druid_error_groups")
  expect_error(druid(dplyr::filter(table, big < 0), by = side), class = "druid_error_data")
  expect_error(rule_exprs("absent > 1", table), class = "druid_error_missing_column")
  expect_error(rule_exprs('spend == "a"', table), class = "druid_error_column_types")
  expect_error(rule_exprs("system('ls')", table), class = "druid_error_rule_text")
  other <- DBI::dbConnect(RSQLite::SQLite())
  lost <- put_table(other, shoppers())
  DBI::dbDisconnect(other)
  expect_error(druid(lost, by = side), class = "druid_error_database")
})

test_that("a table that changes between queries is an error", {
  con <- local_sqlite()
  table <- put_table(con, shoppers())
  engine <- engine()
  engine$progress <- function(stage, share_done) {
    if (stage == "Grouping rows") {
      DBI::dbExecute(con, paste("DELETE FROM", dbplyr::remote_name(table), "WHERE stars = 1"))
    }
  }
  populations <- read_populations(table, , list(by = quo(side)), NULL, NULL, engine, NULL)
  rules <- parse_rules("spend > 1")
  expect_error(compile_rules(rules, populations, engine, NULL), class = "druid_error_changed")
})

test_that("every way of settling conflicts predicts in the database as in R", {
  table <- put_table(local_sqlite(), shoppers())
  expect_same_predictions(table, c("majority", "accuracy", "counts"))
  model <- ripper(side ~ spend + plan + big, shoppers())
  expect_identical(
    dplyr::pull(predict(model, table, type = "rule")),
    predict(model, shoppers(), type = "rule")$.pred_rule
  )
})

test_that("counts fed from partitions, a length at a time, give the same search", {
  withr::local_seed(5)
  codes <- matrix(sample(3L, 2400, TRUE), ncol = 6)
  population <- 1L + (codes[, 1] + codes[, 2] + sample(2, 400, TRUE) > 5)
  scheme <- list(n_values = 2L, missing = "omit")
  columns <- lapply(1:6, function(i) encode_codes(replace(codes[, i], codes[, i] == 3, NA), scheme))
  encoded <- list(parts = list(encoded_part(columns, 400, population)))
  settings <- search_settings(0.1, 0.2, NULL, "outstanding", 0.05, "binomial", "omit", 4, NULL)
  settings$min_support <- c(0.02, 0.02)
  roles <- list(in_bodies = rep(TRUE, 6), in_heads = rep(TRUE, 6))
  sizes <- as.double(tabulate(population))
  search <- plan_search(encoded, roles, settings, sizes, engine())
  plan <- search$plan
  partitions <- split(apply(cbind(codes, population, 1), 1, paste, collapse = " "), 1:4)
  lengths <- integer()
  count <- function(bodies) {
    lengths <<- c(lengths, nrow(bodies))
    job <- list(bodies = bodies, plan = plan, version = getNamespaceVersion("druid")[[1]])
    counts <- lapply(partitions, function(blocks) on_executor(list(block = blocks), job)$counts)
    Reduce(`+`, lapply(counts, function(text) scan(text = text, quiet = TRUE)))[-(1:2)]
  }
  write <- function(found, correction) as.character(seq_along(found$length))
  fed <- cpp_search(list(plan = plan, feed = count, distinct_rows = 400), write, 0.05, engine())
  expect_identical(fed, cpp_search(search, write, 0.05, engine()))
  expect_identical(lengths, seq_len(max(lengths, 2)))
  expect_match(on_executor(NULL, list(version = "0.0.1"))$problem, "it has druid")
})

test_that("a value too rare for any rule still counts among the one-column differences", {
  data <- data.frame(side = rep(1:2, each = 5000), place = sprintf("p%d", 1:250))
  data$place[1:150] <- "special"
  table <- put_table(local_sqlite(), data)
  found <- druid(table, by = side, min_support = 0.5)
  expect_identical(found, druid(data, by = side, min_support = 0.5))
  expect_equal(record_of(found)$differences$condition, 'place == "special"')
})
