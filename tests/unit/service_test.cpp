#include "codec/run_document.h"
#include "judge/verdict.h"
#include "pages/index_page.h"
#include "pages/job_view.h"
#include "support.h"
#include "sys/compress.h"
#include "sys/url.h"

namespace {

using support::always;
using support::Draw;
using support::error_of;
using testing::HasSubstr;

model::Run run_with(const std::string& name) {
  model::Run run = support::run_of({support::attempt_of({"PASS: one", "FAIL: two"})});
  run.id = "run";
  run.labels["branch"] = name;
  run.attempts[0].checks[1].name = name;
  run.attempts[0].failures[0] = {.check = name, .position = 1, .cause = name, .detail = name, .log_line = 1};
  return run;
}

TEST(Url, HasOneSpellingOfAnOrigin) {
  EXPECT_EQ(sys::parse_url(" HTTPS://CI.Example.com:443/Gdb//?a=b#c").text(), "https://ci.example.com/Gdb");
  EXPECT_EQ(sys::parse_url("http://[::1]:8080").origin, "http://[::1]:8080");
  EXPECT_EQ(sys::parse_url("http://[::1]:8080").host, "[::1]");
  EXPECT_EQ(sys::parse_url("http://a#@b").origin, "http://a");
}

TEST(Url, RefusesWhatCouldBeReadAsAnotherHost) {
  for (const char* text :
       {"a", "ftp://a", "http://", "http://a@b", "http://a\\b", "http://a:", "http://a:0", "http://a:65536",
        "http://a:80800", "http://a:99999", "http://a:1:2", "http://[::1", "http://[::1]x", "http://a b",
        "http://a%2Fb", "http://a'b", "http://[v1.a]"}) {
    EXPECT_NE(error_of([&] { sys::parse_url(text); }), "") << text;
  }
  for (const char* text : {"http://user:secret@a", "http://user:secret/ x@a", "ftp://user:secret@a"}) {
    EXPECT_THAT(error_of([&] { sys::parse_url(text); }), AllOf(HasSubstr("URL"), Not(HasSubstr("secret"))));
  }
}

TEST(Url, TakesWhatPeoplePaste) {
  EXPECT_EQ(sys::parse_url("http://a/runs/branch=feature/x").path, "/runs/branch=feature/x");
  EXPECT_EQ(sys::parse_url("http://a/runs/branch=me@c++/a%2Fb").path, "/runs/branch=me@c++/a%2Fb");
  EXPECT_EQ(sys::parse_url("http://a/runs/branch=größe|{100%}]").path,
            "/runs/branch=gr%C3%B6%C3%9Fe%7C%7B100%25%7D%5D");
  EXPECT_EQ(sys::parse_url("http://my_host:81/runs/1/job?file=a b[gcc]#x#y").text(),
            "http://my_host:81/runs/1/job");
}

TEST(Url, EncodesAnyBytes) {
  using std::string_literals::operator""s;
  EXPECT_EQ(sys::percent_encoded("\0gdb.cp/a b+c&d=%2F\r\n\xff\0"s),
            "%00gdb.cp/a%20b%2Bc%26d%3D%252F%0D%0A%FF%00");
  EXPECT_EQ(sys::percent_encoded({}), "");
}

TEST(Url, ReadsItsOwnText) {
  EXPECT_TRUE(always([](const Draw& draw) {
    sys::Url url;
    const std::string text = "http://" + draw.one_of<std::string>({"", "a", "a:8/", "[::1]"}) + draw.bytes();
    return !error_of([&] { url = sys::parse_url(text); }).empty() ||
           sys::parse_url(url.text()).origin == url.origin;
  }));
}

TEST(RunDocument, KeepsAnyBytes) {
  EXPECT_TRUE(always([](const Draw& draw) {
    model::Run run = run_with(draw.bytes());
    run.baseline = {run.attempts[0]};
    const std::string log = "log" + draw.bytes();
    const auto document =
        codec::decode_document(codec::encode_document(run, {"name"}, [&](auto&) { return log; }).bytes, "it");
    return document.run == run && document.logs.at("name") == log;
  }));
}

TEST(RunDocument, DamageIsRefusedOrCanBeJudgedAndShown) {
  const std::string text = sys::decompress(codec::encode_document(run_with("two"), {}, {}).bytes);
  EXPECT_TRUE(always([&](const Draw& draw) {
    std::string damaged = text;
    damaged.replace(draw.below(static_cast<int>(text.size())), draw.below(3),
                    draw.one_of<std::string>({"", "9", "-", "\"", "x", "\n", "99999"}));
    model::Run run;
    if (!error_of([&] { run = codec::decode_document(sys::compress(damaged), "it").run; }).empty())
      return true;
    return pages::index_page(judge::judged(std::move(run)), [](auto&) { return "log\n"; }, {})
        .ends_with("</html>\n");
  }));
}

TEST(RunDocument, LeavesOutALogThatIsPastTheLimits) {
  const auto packed =
      codec::encode_document(run_with("two"), {"large", "small"}, [](const std::string& name) {
        return std::string(name == "large" ? codec::kLongestDocumentLine / 5 : 1, '\1');
      });
  EXPECT_EQ(packed.logs_left_out, 1U);
  EXPECT_THAT(codec::decode_document(packed.bytes, "it").logs, testing::ElementsAre(testing::Key("small")));
}

TEST(Pages, NoNameOrLogAddsMarkup) {
  const auto page_with = [](const std::string& name) {
    return pages::index_page(judge::judged(run_with(name)),
                             [&](auto&) { return "FAIL: " + sys::replace_all(name, "\n", " "); }, {});
  };
  const auto markup_of = [](std::string page) {
    std::erase_if(page, [](char c) { return !sys::contains("<>\"", {&c, 1}); });
    return page;
  };
  const std::string plain = markup_of(page_with("plain"));
  EXPECT_TRUE(always([&](const Draw& draw) {
    const std::string page = page_with("<a href=\"x\">{{run}}" + draw.bytes() + ".");
    return markup_of(page) == plain && sys::printable_lines(page) + "\n" == page;
  }));
}

TEST(Transcript, MarksTheExchangeUpToItsResult) {
  const auto view =
      pages::transcript_json("(gdb) PASS: a\r\nprint x\r\n$1 = 0\r\n(gdb) FAIL: b\r\nquit\r\n", 2, 0);
  EXPECT_EQ(view["before"]["text"], "(gdb) PASS: a\n");
  EXPECT_EQ(view["failing"],
            codec::Json({{"first", 2}, {"last", 4}, {"text", "print x\n$1 = 0\n(gdb) FAIL: b\n"}}));
  EXPECT_EQ(view["after"]["text"], "quit\n");
}

TEST(Transcript, ItsPartsAreTheLogWhereverItIsOpened) {
  EXPECT_TRUE(always([](const Draw& draw) {
    std::string log;
    for (int i = draw.below(150); i > 0; --i)
      log += fmt::format("{}{}\n", draw.below(40) == 0 ? "FAIL: " : "", i);
    const auto view = pages::transcript_json(log, draw.below(160) - 2, 150);
    std::string parts;
    for (const char* key : {"earlier", "before", "failing", "after", "later"})
      parts += view[key].is_null() ? "" : view[key]["text"].get<std::string>();
    return parts == log;
  }));
}

}  // namespace
