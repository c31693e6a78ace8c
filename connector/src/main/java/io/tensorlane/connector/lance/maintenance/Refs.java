package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.Restore;
import io.tensorlane.lance.snapshot.Branches;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Tags;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;

/** The actions on the names of versions: tags, branches and restore. */
final class Refs {
  static final Option<Ref> VERSION =
      Option.of("version", "", value -> Optional.of(Ref.numberOrTag(value)));
  static final Option<String> TIMESTAMP = Option.text("timestamp");
  static final Option<String> TAG = Option.name("tag");
  static final Option<String> BRANCH = Option.name("branch");

  private static final Option<String> FROM_BRANCH = Option.name("from_branch");
  private static final Option<Boolean> IF_NOT_EXISTS = Option.flag("if_not_exists").orElse(false);
  private static final Option<Boolean> IF_EXISTS = Option.flag("if_exists").orElse(false);

  private Refs() {}

  static Action.Argument[] toCreate(Option<String> name) {
    return new Action.Argument[] {
      Action.Argument.required(name, "The name."),
      Action.Argument.trailing(VERSION, "A number or a tag. By default the latest."),
      Action.Argument.named(FROM_BRANCH, "STRING", "The branch of that version."),
      Action.Argument.named(IF_NOT_EXISTS, "BOOLEAN", "Do nothing if the name is taken.")
    };
  }

  static Action.Argument[] toDrop(Option<String> name) {
    return new Action.Argument[] {
      Action.Argument.required(name, "The name."),
      Action.Argument.named(IF_EXISTS, "BOOLEAN", "Do nothing if there is none.")
    };
  }

  static List<Row> restore(Maintenance call) {
    TableHandle table = call.table();
    Ref ref =
        VERSION
            .find(call.arguments())
            .orElseGet(
                () ->
                    TimeTravel.asOf(
                        call.spark().sessionState().conf(), TIMESTAMP.get(call.arguments())));
    TableVersion wanted = table.snapshot(ref).version();
    if (!wanted.table().equals(table)) {
      throw new UsageException(
          "That tag is on the branch '%s', and %s can only go back to a version of its own. Overwrite it with the branch's rows."
              .formatted(wanted.table().branch(), table));
    }
    table.commit(new Restore(wanted));
    return Report.row(wanted.number(), call.latestNumber());
  }

  static List<Row> createTag(Maintenance call) {
    String name = TAG.get(call.arguments());
    Tags tags = call.table().tags();
    if (!IF_NOT_EXISTS.get(call.arguments()) || !tags.has(name)) {
      tags.create(name, start(call));
    }
    return Report.row(name, tags.find(name).orElseThrow().version());
  }

  static List<Row> deleteTag(Maintenance call) {
    String name = TAG.get(call.arguments());
    Tags tags = call.table().tags();
    return Report.row(
        name,
        IF_EXISTS.get(call.arguments()) && !tags.has(name) ? null : (Object) tags.delete(name));
  }

  static List<Row> createBranch(Maintenance call) {
    String name = BRANCH.get(call.arguments());
    Branches branches = call.table().branches();
    if (!IF_NOT_EXISTS.get(call.arguments()) || !branches.has(name)) {
      branches.create(name, start(call));
    }
    return Report.row(name, Maintenance.latestNumber(call.table().on(name)));
  }

  static List<Row> dropBranch(Maintenance call) {
    String name = BRANCH.get(call.arguments());
    Branches branches = call.table().branches();
    if (!IF_EXISTS.get(call.arguments())) {
      branches.require(name);
    }
    branches.drop(name);
    return Report.row(name);
  }

  private static TableVersion start(Maintenance call) {
    return FROM_BRANCH
        .find(call.arguments())
        .map(call.table().branches()::require)
        .orElse(call.table())
        .snapshot(VERSION.find(call.arguments()).orElse(Ref.LATEST))
        .version();
  }
}
