package io.tensorlane.serializer.arrow;

import java.util.List;

/** A column that is stored as a struct. */
abstract class MembersBuilder extends ColumnBuilder {
  final Members members;

  MembersBuilder(Target target, Members members) {
    super(target);
    this.members = members;
  }

  @Override
  final List<LeafProfile> profiles() {
    return members.profiles();
  }

  @Override
  final void appendBlank() {
    members.appendAbsent();
  }

  @Override
  final void finishValues(BatchParts parts) {
    members.finish(parts);
  }
}
