#include "model/transcript.h"

#include "judge/changes.h"
#include "judge/transcripts.h"
#include "judge/verdict.h"
#include "runner/masked_transcript.h"
#include "store/schema.h"
#include "store/transcripts.h"
#include "support.h"
#include "sys/files.h"
#include "sys/hash.h"

#include <SQLiteCpp/SQLiteCpp.h>

namespace {

using dejagnu::Record;
using model::Exchange;
using model::Transcript;
using testing::ElementsAre;

// Writes a log and its records as the glue does.
struct Session {
  Session& hear(const std::string& text) {
    log += text;
    return *this;
  }
  Session& send(const std::string& command) {
    records.push_back({.type = Record::Type::command, .text = command + "\n", .log_offset = log.size()});
    return *this;
  }
  Session& report(const std::string& result) {
    records.push_back({.text = result, .log_offset = log.size()});
    return hear(result + "\n");
  }
  std::string text() const { return runner::masked_transcript(records, log, {}, "gdb.x/a.exp"); }

  std::string log = "(gdb) ";
  std::vector<Record> records;
};

Transcript drawn(const support::Draw& draw) {
  Transcript transcript;
  for (int left = draw.below(12); left > 0; --left) {
    Exchange& exchange = transcript.exchanges.emplace_back(Exchange{
        draw.one_of<std::string>({"next", "step", "bt"}), draw.one_of<std::string>({"", "a", "a\nb"})});
    for (int results = draw.below(3); results > 0; --results)
      exchange.results.push_back(draw.one_of<std::string>({"PASS: x", "PASS: y", "FAIL: x", "ERROR: z"}));
  }
  return transcript;
}

model::Attempt compared(const Transcript& good, const Transcript& bad, model::Failure failure) {
  model::Attempt attempt{.failures = {std::move(failure)}};
  judge::add_last_good(attempt, bad, good, {"run"});
  return attempt;
}

TEST(Transcript, HasRepliesWithoutChatterResultsAndAddresses) {
  Session session;
  session.send("-break-insert main")
      .hear("Expecting: ^(x[\r\n]+)?\n-break-insert main\r\n^done,addr=\"0x0000555555555196\"\r\n(gdb) \r\n");
  session.report("PASS: gdb.x/a.exp: insert").send("print count").hear("print count\r\n$2 = ");
  session.report("FAIL: gdb.x/a.exp: count")
      .hear("0xdeadbeef\r\n(gdb) chatter\nbuiltin_spawn gcc\r\nwarning\r\n");
  EXPECT_THAT(model::transcript_in(session.text()).exchanges,
              ElementsAre(Exchange{"-break-insert main", "^done,addr=\"0x_\"", {"PASS: insert"}},
                          Exchange{"print count", "$2 = 0xdeadbeef", {"FAIL: count"}}));
}

TEST(Transcript, IsBounded) {
  Session session;
  for (int i = 0; i < 140; ++i) session.send("x").hear(std::string(9000, '-') + "\r\n");
  const std::string text = session.text();
  EXPECT_LE(text.size(), model::kLongestTranscript);
  EXPECT_TRUE(model::transcript_in(text).is_cut);
}

TEST(Transcript, AnyBytesAndOffsetsGiveATextThatReadsBack) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    Session session;
    for (int left = draw.below(6); left > 0; --left) {
      session.send(draw.bytes()).hear(draw.bytes() + "\r\n").report("PASS: " + draw.bytes());
      if (draw.below(4) == 0)
        session.records[draw.below(static_cast<int>(session.records.size()))].log_offset = draw.below(300);
    }
    std::string again;
    for (const auto& exchange : model::transcript_in(session.text()).exchanges) again += text_of(exchange);
    return again == session.text();
  }));
}

TEST(LastGood, AlignmentKeepsOrderAndCommands) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const Transcript good = drawn(draw);
    const Transcript bad = drawn(draw);
    const auto places = judge::align(good, bad);
    std::optional<size_t> last;
    for (size_t i = 0; i < places.size(); ++i) {
      if (!places[i]) continue;
      if (places[i] <= last || good.exchanges.at(*places[i]).command != bad.exchanges[i].command)
        return false;
      last = places[i];
    }
    compared(good, bad, {.position = draw.below(9), .command = "next"});
    return !compared(bad, bad, {}).parting;
  }));
}

TEST(LastGood, IsTheReplyAtTheSamePlace) {
  const Transcript good{
      {{"probe", "yes"}, {"next", "1"}, {"next", "2", {"PASS: a"}}, {"next", "3", {"PASS: b"}}}};
  const Transcript bad{{{"next", "2", {"PASS: a"}}, {"next", "7", {"FAIL: b (timeout)"}}}};
  const model::Attempt attempt = compared(good, bad, {.check = "b", .position = 1, .command = "next"});
  EXPECT_EQ(attempt.failures[0].last_good.value().text, "3");
  EXPECT_EQ(attempt.parting, (model::Parting{{"run"}, "next", "3", "7"}));
}

TEST(LastGood, AnErrorGetsTheReplyToItsOwnCommand) {
  const Transcript good{{{"info", "head\nnone"}, {"info", "later", {"PASS: a"}}}};
  const Transcript bad{{{"info", "head\nnothing", {"ERROR: no"}}, {"info", "later", {"UNRESOLVED: a"}}}};
  const model::Attempt attempt = compared(good, bad, {.kind = model::Kind::error, .command = "info"});
  EXPECT_EQ(attempt.failures[0].last_good.value().text, "head\nnone");
  EXPECT_EQ(attempt.parting, (model::Parting{{"run"}, "info", "none", "nothing"}));
}

TEST(LastGood, AReplyThatFailedThenIsNotGood) {
  const Transcript good{{{"bt", "wrong", {"FAIL: a"}}}};
  const Transcript bad{{{"bt", "crash", {"FAIL: a"}}}};
  EXPECT_FALSE(compared(good, bad, {.check = "a", .command = "bt"}).failures[0].last_good);
}

TEST(LastGood, ATestThatTakesAnotherWayPartsThere) {
  const Transcript good{{{"start", "ok", {"PASS: a"}}, {"print 1", "1", {"PASS: b"}}}};
  const Transcript bad{{{"start", "ok", {"PASS: a"}}, {"print 2", "2", {"FAIL: b"}}}};
  const model::Attempt attempt = compared(good, bad, {.check = "b", .position = 1, .command = "print 2"});
  EXPECT_FALSE(attempt.failures[0].last_good);
  EXPECT_EQ(attempt.parting,
            (model::Parting{{"run"}, "start", "(next comes: print 1)", "(next comes: print 2)"}));
}

TEST(Changes, AreAFewFactsWithoutTheirEffects) {
  model::Run green = support::run_of({support::attempt_of({"PASS: a"})});
  model::Run red = support::run_of({support::attempt_of({"FAIL: a"})});
  for (auto [run, mark] : {std::pair(&green, '1'), std::pair(&red, '2')}) {
    const std::string hash(32, mark);
    run->environment = {.host = hash, .debugger_version = "GNU gdb 16.3", .debugger_hash = hash};
    for (const char* name : {"debugger files", "test files", "binutils", "DejaGnu", "ROCm runtime"})
      run->survey.push_back({name, hash.substr(0, 12), hash});
  }
  red.since_green = {{"20261229-221209-be83c954", 0, {"gcc"}, judge::telling_differences(green, red, "gcc")}};
  EXPECT_THAT(judge::judged(red).findings.changes,
              ElementsAre("Since the last green run, be83c954: the debugger build changed; the test files "
                          "changed; the binutils changed; so did 2 other facts."));
}

class StoredTranscripts : public testing::Test {
 protected:
  model::Run keep(const std::string& result, const std::string& text, const std::string& given) {
    model::Run run = support::run_of({support::attempt_of({result})});
    run.started = ++count_;
    run.id = fmt::format("run-{}", count_);
    run.attempts[0].transcript = sys::hash(text);
    store::save_run(store::Database(path_), judge::judged(run), [&](const std::string&) { return given; });
    return run;
  }

  sys::TempDir directory_;
  fs::path path_ = directory_.path() / "db";
  int count_ = 0;
};

TEST_F(StoredTranscripts, TheGoodOneIsFoundPastARunWithNoneAndAForgedOne) {
  keep("PASS: a", "> good\n", "> good\n");
  keep("PASS: a", "> lost\n", "");
  keep("PASS: a", "> true\n", "> forged\n");
  const model::Run red = keep("FAIL: a", "> bad\n", "> bad\n");
  keep("PASS: a", "> later\n", "> later\n");
  const auto good = store::load_good_transcript(store::Database(path_), red, red.attempts[0]).value();
  EXPECT_EQ(good.run.id, "run-1");
  EXPECT_THAT(good.transcript.exchanges, ElementsAre(Exchange{"good"}));
}

TEST_F(StoredTranscripts, ADatabaseFromBeforeThemKeepsItsRunsAndTakesThem) {
  const model::Run old = keep("PASS: a", "", "");
  const fs::path current = std::exchange(path_, directory_.path() / "older");
  {
    SQLite::Database older(path_.native(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    for (const char* step : store::migrations().first(4)) older.exec(step);
    older.exec(fmt::format("PRAGMA application_id = 0x646A7263; PRAGMA user_version = 4; ATTACH '{}' AS now",
                           current));
    for (const char* table : {"runs", "records", "check_lists"})
      older.exec(fmt::format("INSERT INTO {0} SELECT * FROM now.{0}", table));
  }
  keep("PASS: a", "> good\n", "> good\n");
  const store::Database database(path_);
  EXPECT_EQ(store::load_run(database, old.id), old);
  EXPECT_EQ(store::load_transcript(database, sys::hash("> good\n")), "> good\n");
}

}  // namespace
