<!-- A goal that has no path is refused at once. The path is planned again only when it is blocked,
     so that it does not change in the middle of a turn. The recoveries are waiting and backing up.
     A car cannot spin in place, and clearing the costmap would lose the obstacles that are too near
     for the lidar. Humble ignores BTCPP_format. The launch fills in $$names. -->
<root BTCPP_format="4" main_tree_to_execute="MainTree">
  <BehaviorTree ID="MainTree">
    <Sequence>
      $plan
      <RecoveryNode number_of_retries="6">
        <PipelineSequence>
          <RateController hz="2.0">
            <Fallback>
              <ReactiveSequence>
                <Inverter><GlobalUpdatedGoal/></Inverter>
                <IsPathValid path="{path}"/>
              </ReactiveSequence>
              $plan
            </Fallback>
          </RateController>
          <FollowPath path="{path}" controller_id="FollowPath"/>
        </PipelineSequence>
        <Sequence>
          <RoundRobin>
            <Wait wait_duration="1"/>
            <BackUp backup_dist="$backup" backup_speed="$slow_speed" time_allowance="15"/>
          </RoundRobin>
          <ForceSuccess>
            $plan
          </ForceSuccess>
        </Sequence>
      </RecoveryNode>
    </Sequence>
  </BehaviorTree>
</root>
