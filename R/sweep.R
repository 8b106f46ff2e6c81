#' How the number of rules depends on the thresholds
#'
#' Counts the discriminating and the outstanding rules at every combination of thresholds, as in
#' the sensitivity analysis of Angiulli and others (2010, Figure 5). The data are counted once, at
#' the lowest thresholds, and each combination then selects from those counts.
#'
#' Every combination has the same depth. By default that is the depth of [druid()] at the lowest
#' thresholds. Each row's counts are those of `druid()` with that row's thresholds and `max_length`.
#'
#' @param min_support,min_confidence,min_power The values of each threshold to try. A support
#'   applies to both populations.
#' @inheritParams druid
#' @return A tibble of class `druid_sweep`, with a row for each combination: the three thresholds,
#'   `max_length`, `n_discriminating`, `n_outstanding`, and the time of each phase.
#'   `seconds_counting` is the shared count, the same in every row. `seconds_filtering` picks the
#'   row's discriminating rules from it, and `seconds_selecting` finds the outstanding ones.
#'
#'   `plot()` and `ggplot2::autoplot()` draw the two counts and the time of selection against the
#'   support.
#' @export
#' @examples
#' sweep <- druid_sweep(mtcars, by = am, min_confidence = c(0.5, 0.9))
#' sweep
#' if (rlang::is_installed("ggplot2")) plot(sweep)
druid_sweep <- function(df1, df2, ...,
                        by = NULL,
                        groups = NULL,
                        min_support = c(0.1, 0.2, 0.3, 0.4, 0.5),
                        min_confidence = c(0.1, 0.5, 0.9),
                        min_power = 0.5,
                        max_length = NULL,
                        body_cols = everything(),
                        head_cols = everything(),
                        prefer_alpha = 0.05,
                        prefer_test = c("binomial", "fisher"),
                        missing = c("omit", "level"),
                        bins = 4,
                        counts = NULL,
                        threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  grid <- vctrs::vec_expand_grid(
    min_support = read_shares(min_support),
    min_confidence = read_shares(min_confidence),
    min_power = read_shares(min_power)
  )
  settings <- search_settings(
    min(min_confidence), min(min_power), max_length, "outstanding", prefer_alpha, prefer_test,
    missing, bins, call
  )
  settings$min_support <- rep(min(grid$min_support), 2)
  engine <- engine(threads)
  written <- list(substitute(df1), substitute(df2))
  roles <- list(counts = enquo(counts), by = enquo(by))
  populations <- read_populations(df1, df2, roles, groups, written, engine, call)
  columns <- search_columns(populations, enquo(body_cols), enquo(head_cols), call, bins)
  plans <- lapply(vctrs::vec_chop(grid), function(point) {
    plan <- replace(c(settings, list(sizes = populations$sizes)), names(point), point)
    replace(plan, "min_support", list(rep(point$min_support, 2)))
  })

  advice <- "Raise the lowest {.arg min_support}, lower {.arg max_length}, or use fewer columns."
  swept <- with_memory_advice(advice = advice, call = call, {
    run <- function(search) cpp_sweep(search, plans, engine)
    with_search(populations, columns, settings, engine, call, run)
  })
  report_depth(max_length, swept$max_length)
  tibble::new_tibble(vctrs::df_list(!!!grid, !!!swept), nrow = nrow(grid), class = "druid_sweep")
}

read_shares <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is.numeric(x) || length(x) == 0 || !isTRUE(all(x >= 0 & x <= 1))) {
    stop_argument(x, arg, "numbers from 0 to 1", call)
  }
  # seq(0.1, 0.5, 0.1) holds 0.30000000000000004, which would ask for one row more than 0.3 does.
  rounded <- round(x, 10)
  sort(unique(ifelse(abs(x - rounded) < 1e-15, rounded, x)))
}
