# Temporal's dynamic configuration: the embedded server's settings that shorten a step.
system.enableActivityEagerExecution: [{value: true}]
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
history.timerProcessorMaxTimeShift: [{value: 20ms}]
history.workflowIdReuseMinimalInterval: [{value: 0s}]
history.transferProcessorMaxPollRPS: [{value: 1000}]
history.timerProcessorMaxPollRPS: [{value: 1000}]
