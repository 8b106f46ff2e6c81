#' @keywords internal
#' @import rlang
#' @importFrom Rcpp sourceCpp
#' @importFrom tibble as_tibble
#' @useDynLib druid, .registration = TRUE
"_PACKAGE"
