<!-- A goal that has no path is refused at once. The path is kept until something
     blocks it, so that the vehicle does not change its mind in the middle of a turn. It recovers by
     waiting and by backing up: a car cannot spin, and wiping the costmap would forget what the
     lidar can no longer see. The launch fills in $$names. -->
<root main_tree_to_execute="MainTree">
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
