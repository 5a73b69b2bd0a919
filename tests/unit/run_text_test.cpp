#include "codec/run_text.h"

#include "support.h"

namespace {

using support::Draw;
using testing::HasSubstr;

TEST(RunText, AnyBytesSurviveAnAttemptsLine) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const model::Attempt attempt{
        .job = {draw.bytes(), draw.bytes(), draw.bytes()},
        .failures = {{.kind = model::Kind::crash, .check = draw.bytes(), .detail = draw.bytes()}},
        .checks = {{model::Outcome::kfail, draw.bytes()}}};
    const std::string line = codec::encode_attempt(attempt);
    return !sys::contains(line, "\n") && codec::decode_attempt(line, "it") == attempt;
  }));
}

TEST(RunText, AnyBytesSurviveTheHeader) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const model::Run run{
        .id = "id", .labels = {{draw.bytes(), draw.bytes()}}, .settings = {.suite = draw.bytes()}};
    return codec::decode_header(codec::encode_header(run), "it") == run;
  }));
}

// A field with its default is not written, so stored runs depend on these defaults.
TEST(RunText, DefaultsArePartOfTheFormat) {
  const auto run = codec::decode_header(R"({"format": 1, "id": "x", "added_later": 1})", "it");
  EXPECT_EQ(std::tuple(run.settings.retries, run.settings.retry_budget, run.settings.retry_timeout,
                       run.settings.file_timeout, run.settings.gpu.probe_timeout, run.policy.strict,
                       run.policy.gpu_required),
            std::tuple(3, 100, 30, 900, 30, false, false));
  const auto attempt = codec::decode_attempt(R"({"failures": [{}]})", "it");
  EXPECT_EQ(std::tuple(attempt.number, attempt.complete, attempt.standing, attempt.failures[0].kind),
            std::tuple(1, false, model::Standing::counts, model::Kind::wrong));
}

TEST(RunText, DamageIsAnErrorThatNamesTheSource) {
  for (const std::string& text :
       sys::Strings{"[]", "{\"checks\": 1}", "{\"checks\": [[\"PASS\"]]}", "{", std::string(100000, '[')}) {
    EXPECT_THAT(support::error_of([&] { codec::decode_attempt(text, "line 7"); }), HasSubstr("line 7"))
        << text.substr(0, 20);
  }
  EXPECT_THAT(support::error_of([] { codec::decode_header(R"({"format": 1, "id": "../x"})", "it"); }),
              HasSubstr("run id"));
}

TEST(RunText, AnAttemptsDirectoryStaysInsideTheRun) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const fs::path directory =
        directory_of(model::Attempt{.job = {draw.bytes(), draw.bytes(), draw.bytes()}});
    return directory.is_relative() && directory == directory.lexically_normal() && !sys::has(directory, "..");
  }));
}

}  // namespace
